/* Runs `track collect`, leaving the program no child, signal or descriptor to notice. */
#include "api/start.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int spawn(const char *command, const char *output, int answer_fd, pid_t *child)
{
    char pid[24];
    snprintf(pid, sizeof pid, "%d", getpid());
    const char *arguments[] = {command, "collect", "-o", output, "--pid", pid, NULL};

    sigset_t none, child_signal;
    sigemptyset(&none);
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &child_signal);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = posix_spawn_file_actions_adddup2(&actions, answer_fd, STDOUT_FILENO);
    if (!error)
        error = posix_spawnp(child, command, &actions, &attributes, (char **)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

/*
 * The answer is the recorder's path and the collector's address, a line each. Reading stops there,
 * since the detached collector may keep the pipe open.
 */
static bool read_answer(int fd, struct collector *collector)
{
    char *text = collector->text, *first_end = NULL, *second_end = NULL;
    for (size_t length = 0; !second_end;) {
        ssize_t count =
            TEMP_FAILURE_RETRY(read(fd, text + length, sizeof collector->text - 1 - length));
        if (count <= 0)
            return false;
        length += count;
        text[length] = '\0';
        first_end = strchr(text, '\n');
        second_end = first_end ? strchr(first_end + 1, '\n') : NULL;
    }
    *first_end = *second_end = '\0';
    collector->recorder = text;
    collector->address = first_end + 1;
    return *collector->recorder && *collector->address;
}

static bool run_command(const char *output, struct collector *collector)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        trk_complain("cannot make a pipe", strerror(errno));
        return false;
    }
    char buffer[PATH_MAX];
    const char *command = trk_locate_command(buffer);
    pid_t child;
    int error = spawn(command, output, ends[1], &child);
    close(ends[1]);
    bool has_answered = !error && read_answer(ends[0], collector);
    close(ends[0]);
    if (error) {
        char what[PATH_MAX + 64];
        snprintf(what, sizeof what, "cannot run %s (TRACK_COMMAND can name it)", command);
        trk_complain(what, strerror(error));
        return false;
    }
    int status = 0; /* stays so if the program ignores SIGCHLD */
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    if (!has_answered || status != 0)
        trk_complain("no collector started for TRACK_OUTPUT", output);
    return has_answered && status == 0;
}

/* The signal may stand for a child of the program's too, and is then raised again. */
static void swallow_child_signal(const sigset_t *child_signal)
{
    if (sigtimedwait(child_signal, NULL, &(struct timespec){0}) != SIGCHLD)
        return;
    siginfo_t other = {0};
    if (waitid(P_ALL, 0, &other, WEXITED | WNOHANG | WNOWAIT) == 0 && other.si_pid != 0)
        kill(getpid(), SIGCHLD);
}

bool trk_spawn_collector(const char *output, struct collector *collector)
{
    sigset_t child_signal, old_mask, pending;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &child_signal, &old_mask);
    sigpending(&pending);

    bool has_started = run_command(output, collector);

    if (!sigismember(&pending, SIGCHLD))
        swallow_child_signal(&child_signal);
    pthread_sigmask(SIG_SETMASK, &old_mask, NULL);
    return has_started;
}
