/* Every way to start another process, and to end one. */
#include "scenario.h"

#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <track.h>
#include <unistd.h>

static char *no_environment[] = {NULL};
static atomic_bool is_over;
static atomic_long most_rounds = LONG_MAX;

static void await(pid_t child)
{
    int status = -1;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static void *stay_busy(void *unused)
{
    for (long rounds = 0; !is_over; usleep(100)) {
        if (rounds < most_rounds) {
            churn(50);
            rounds++;
        }
    }
    return unused;
}

/* The work is bounded for each fork, or a slow collector would be given ever more of it. */
static void fork_storm(void)
{
    pthread_t threads[2];
    most_rounds = 0;
    for (int i = 0; i < 2; i++)
        CHECK(pthread_create(&threads[i], NULL, stay_busy, NULL) == 0);
    for (long i = 0; i < number_argument(); i++) {
        most_rounds += 2;
        pid_t child = fork();
        if (child == 0) {
            leak();
            _exit(0);
        }
        await(child);
    }
    is_over = true;
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}

static char **leaking_command(void)
{
    static char *command[] = {NULL, (char *)"leak", NULL};
    command[0] = arguments[0];
    return command;
}

static const char *leaking_line(void)
{
    static char line[4096];
    snprintf(line, sizeof line, "'%s' leak >/dev/null", arguments[0]);
    return line;
}

static void by_vfork(void)
{
    char *program = arguments[0], **command = leaking_command();
    pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (child == 0) {
        execve("/no/such/program", command, no_environment);
        execve(program, command, no_environment);
        _exit(1);
    }
    await(child);
}

static void *vfork_and_churn(void *has_forked)
{
    by_vfork();
    pthread_barrier_wait(has_forked);
    churn(200000);
    return NULL;
}

/* The thread's first event comes from its child, and the next thread looks for an unused buffer. */
static void by_vfork_from_new_thread(void)
{
    pthread_barrier_t has_forked;
    pthread_t forker, other;
    pthread_barrier_init(&has_forked, NULL, 2);
    CHECK(pthread_create(&forker, NULL, vfork_and_churn, &has_forked) == 0);
    pthread_barrier_wait(&has_forked);
    CHECK(pthread_create(&other, NULL, stay_busy, NULL) == 0);
    pthread_join(forker, NULL);
    is_over = true;
    pthread_join(other, NULL);
}

static void by_spawn(void)
{
    pid_t child;
    CHECK(posix_spawn(&child, arguments[0], NULL, NULL, leaking_command(), no_environment) == 0);
    await(child);
}

static void by_system(void)
{
    clearenv();
    CHECK(system(leaking_line()) == 0 && !getenv("LD_PRELOAD"));
}

static void by_popen_unawaited(void)
{
    CHECK(!popen("true", "no such mode") && popen(leaking_line(), "w"));
}

static void gone_after_popen(void)
{
    CHECK(popen("true", "w"));
    syscall(SYS_exit_group, 0);
}

static void by_raw_fork(void)
{
    pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (child == 0) {
        leak();
        _exit(0);
    }
    await(child);
}

static void by_daemon(void)
{
    say("done");
    CHECK(daemon(0, 0) == 0);
    usleep(300000);
    closefrom(0);
    execv(arguments[0], leaking_command());
}

static void linger(void)
{
    if (fork() != 0)
        return;
    printf("%d\n", getpid());
    fflush(stdout);
    closefrom(0);
    leak();
    pause();
}

/* It must see no child, thread or descriptor that it did not make. */
static void alone(void)
{
    leak();
    CHECK(wait(NULL) == -1);
    CHECK(unshare(CLONE_VM) == 0);
    for (int file = 3; file < 1024; file++)
        CHECK(close(file) == -1);
}

static void hold_things(void)
{
    static char texture;
    track_create(&texture, "texture", "grass.png", 64);
    track_ref(&texture, NULL);
    leak();
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

static void end_by_immediate_exit(void)
{
    hold_things();
    _exit(3);
}

static void end_by_system_call(void)
{
    hold_things();
    syscall(SYS_exit_group, 4);
}

static void end_by_abort(void)
{
    hold_things();
    abort();
}

static void end_by_fault(void)
{
    hold_things();
    char *volatile nowhere = (char *)8;
    *nowhere = 0;
}

static void end_by_kill(void)
{
    hold_things();
    raise(SIGKILL);
}

static void child_is_killed(void)
{
    pid_t child = fork();
    if (child == 0)
        end_by_kill();
    CHECK(waitpid(child, NULL, 0) == child);
}

static void children_are_killed_young(void)
{
    char *command[] = {arguments[0], NULL};
    for (int i = 0; i < 10; i++) {
        pid_t child;
        CHECK(posix_spawn(&child, command[0], NULL, NULL, command, environ) == 0);
        CHECK(kill(child, SIGTERM) == 0 && waitpid(child, NULL, 0) == child);
    }
}

/* Its parent lets it lie as a zombie, and never asks how it ended. */
static void child_is_forgotten(void)
{
    if (fork() == 0) {
        usleep(100000);
        end_by_abort();
    }
    usleep(300000);
}

MAIN(SCENARIO(leak), SCENARIO(by_vfork_from_new_thread), SCENARIO(children_are_killed_young),
     SCENARIO(child_is_forgotten), SCENARIO(fork_storm), SCENARIO(by_vfork), SCENARIO(by_spawn),
     SCENARIO(by_system), SCENARIO(by_popen_unawaited), SCENARIO(gone_after_popen),
     SCENARIO(by_raw_fork), SCENARIO(by_daemon), SCENARIO(linger), SCENARIO(alone),
     SCENARIO(end_by_immediate_exit), SCENARIO(end_by_system_call), SCENARIO(end_by_abort),
     SCENARIO(end_by_fault), SCENARIO(end_by_kill), SCENARIO(child_is_killed))
