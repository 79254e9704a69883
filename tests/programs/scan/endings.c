/* Loses one block, unless CLEAN is set, while it holds another, and then ends as the scenario says.
 */
#include "scenario.h"

#include <assert.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void *volatile last;

/*
 * A signal can strike while the allocator's registers point to the next chunk's header. With this
 * size, that header is not part of the block.
 */
APART void lose(void)
{
    last = malloc(1024); /* the loss */
    if (getenv("CLEAN"))
        free(last);
    last = NULL;
}

static void say(const char *line)
{
    if (write(STDOUT_FILENO, line, strlen(line)) < 0)
        _exit(1);
}

/* The second block's only pointer is in a register or on the stack. */
#define ENDING(name, ...)                \
    APART void name(void)                \
    {                                    \
        void *volatile held = malloc(9); \
        lose();                          \
        __VA_ARGS__;                     \
        free(held);                      \
    }

APART int overflow(int depth) // NOLINT(misc-no-recursion): that is the scenario
{
    volatile char frame[512] = {1};
    return depth < 0 ? 0 : overflow(depth + 1) + frame[0];
}

static void just_return(int number)
{
    say(number == SIGABRT ? "abort\n" : "other\n");
}

static void raise_again(int number)
{
    say("handled\n");
    signal(number, SIG_DFL);
    raise(number);
}

static void *crash_here(void *unused)
{
    *(volatile int *)used(unused) = 1;
    return NULL;
}

static void crash_in_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, crash_here, NULL);
    pthread_join(thread, NULL);
}

/* With a second thread, the allocator holds its lock when it finds the damage. */
static void *idle(void *unused)
{
    pause();
    return unused;
}

static void crash_in_malloc(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, idle, NULL);
    char *volatile block = malloc(100000);
    memset(block + 100000, 0xff, 32); /* the size of the free space after it */
    used(block);
    free(used(malloc(110000)));
    free(block);
}

static void exec_built_arguments(void)
{
    char **arguments = calloc(2, sizeof *arguments);
    arguments[0] = strdup("true");
    execv(strdup("/bin/true"), arguments);
}

static void wait_with_mask(void)
{
    sigset_t term, none;
    sigemptyset(&none);
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    sigprocmask(SIG_BLOCK, &term, NULL);
    say("ready\n");
    ppoll(NULL, 0, NULL, &none);
}

static void grow_for_ever(void)
{
    say("ready\n");
    void **volatile table = calloc(1, sizeof *table);
    table[0] = malloc(5);
    for (size_t i = 0;; i++)
        table = realloc(table, i % 2 ? 4000000 : 8);
}

static void write_to_closed_pipe(void)
{
    int ends[2];
    if (pipe(ends) == 0 && close(ends[0]) == 0 && dup2(ends[1], STDOUT_FILENO) >= 0)
        say("nobody reads this\n");
}

static void start_commands(void)
{
    for (int i = 0; i < 3; i++) {
        if (fork() == 0)
            _exit(execl("/bin/true", "true", NULL));
        wait(NULL);
    }
}

static const struct sigaction once = {.sa_handler = just_return, .sa_flags = (int)SA_RESETHAND};

ENDING(by_exit, _exit(0))
ENDING(by_c_exit, _Exit(0))
ENDING(by_quick_exit, quick_exit(0))
ENDING(by_exec, execlp(strdup("true"), strdup("true"), NULL))
ENDING(by_exec_of_array, exec_built_arguments())
ENDING(by_abort, abort())
ENDING(by_assert, assert(!held))
ENDING(by_handled_abort, signal(SIGABRT, just_return), abort())
ENDING(by_crash, crash_here(NULL))
ENDING(by_crash_in_thread, crash_in_thread())
ENDING(by_crash_in_malloc, crash_in_malloc())
ENDING(by_reported_crash, signal(SIGSEGV, raise_again), crash_here(NULL))
ENDING(by_crash_handled_once, sigaction(SIGSEGV, &once, NULL), crash_here(NULL))
ENDING(by_overflow, overflow(0))
ENDING(by_closed_pipe, signal(SIGPIPE, SIG_DFL), write_to_closed_pipe())
ENDING(by_daemon, (void)!daemon(1, 1))
ENDING(waiting, say("ready\n"), pause())
ENDING(waiting_with_mask, wait_with_mask())
ENDING(in_realloc, grow_for_ever())
ENDING(by_raw_exit, syscall(SYS_exit_group, 0))
ENDING(by_kill, raise(SIGKILL))
ENDING(by_kill_after_failed_exec, execl("/", "/", NULL), raise(SIGKILL))
ENDING(by_kill_after_abort_signal, signal(SIGABRT, just_return), raise(SIGABRT), raise(SIGKILL))
ENDING(with_commands, start_commands())

APART void left_running(void)
{
    if (fork() != 0)
        return;
    lose();
    printf("%d\n", getpid());
    fclose(stdout);
    fclose(stderr);
    pause();
}

static void print_action(int number)
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0)
        printf("%d: %d %d %x %d\n", number, action.sa_handler == SIG_DFL,
               action.sa_handler == just_return, (unsigned)action.sa_flags,
               sigismember(&action.sa_mask, SIGUSR2));
}

/* The output must be the same with and without the recorder. */
APART void print_actions(void)
{
    stack_t stack;
    sigaltstack(NULL, &stack);
    printf("%p %zu %d\n", stack.ss_sp, stack.ss_size, stack.ss_flags);
    for (int number = 1; number < NSIG; number++)
        print_action(number);
    printf("%d\n", signal(SIGABRT, just_return) == SIG_DFL);
    print_action(SIGABRT);
    printf("%d\n", signal(SIGABRT, SIG_DFL) == just_return);
    print_action(SIGABRT);
    sigaction(SIGUSR1, &once, NULL);
    print_action(SIGUSR1);
    raise(SIGUSR1);
    print_action(SIGUSR1);
}

APART void with_raw_exec(void)
{
    if (fork() == 0)
        syscall(SYS_execve, "/bin/true", (char *[]){"true", NULL}, (char *[]){NULL});
    wait(NULL);
}

// clang-format off
#define ALL(X) \
    X(by_exit) X(by_c_exit) X(by_quick_exit) X(by_exec) X(by_exec_of_array) X(by_abort) \
    X(by_assert) X(by_handled_abort) X(by_crash) X(by_crash_in_thread) X(by_crash_in_malloc) \
    X(by_reported_crash) X(by_crash_handled_once) X(by_overflow) X(by_closed_pipe) X(by_daemon) \
    X(waiting) X(waiting_with_mask) X(in_realloc) X(by_raw_exit) X(by_kill) \
    X(by_kill_after_failed_exec) X(by_kill_after_abort_signal) X(with_commands) X(left_running) \
    X(print_actions) X(with_raw_exec)
// clang-format on
SCENARIO_MAIN(ALL)
