/* The witness's process, and asking it. */
#include "launch/witness.h"

#include "launch/files.h"

#include <errno.h>
#include <glib.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define WITNESS_NAME "signal-witness"

enum { PATIENCE_MS = 2000 };

/* `pkill track` must not reach the witness as well, whether it goes by name or by command line. */
static void change_name(void)
{
    g_autofree char *command = NULL;
    size_t bytes = 0;
    prctl(PR_SET_NAME, WITNESS_NAME);
    if (g_file_get_contents("/proc/self/cmdline", &command, &bytes, NULL) &&
        strcmp(command, program_invocation_name) == 0) {
        memset(program_invocation_name, 0, bytes);
        g_strlcpy(program_invocation_name, WITNESS_NAME, bytes);
    }
}

static void answer_questions(int channel)
{
    for (int signal; recv(channel, &signal, sizeof signal, 0) == sizeof signal;) {
        sigset_t asked;
        sigemptyset(&asked);
        sigaddset(&asked, signal);
        bool saw = sigtimedwait(&asked, NULL, &(struct timespec){0}) == signal;
        send(channel, &saw, sizeof saw, MSG_NOSIGNAL);
    }
}

struct witness witness_start(void)
{
    int ends[2];
    if (!files_connect(ends))
        return (struct witness){-1, -1};
    pid_t pid = fork();
    if (pid == 0) {
        files_give_up(&ends[1], 1, false);
        change_name();
        answer_questions(ends[1]);
        _exit(0);
    }
    close(ends[1]);
    return (struct witness){pid, ends[0]};
}

static bool ask(const struct witness *witness, int signal)
{
    bool saw = false;
    while (recv(witness->channel, &saw, sizeof saw, MSG_DONTWAIT) > 0) {
        /* Answers that came too late. */
    }
    return send(witness->channel, &signal, sizeof signal, MSG_NOSIGNAL) > 0 &&
           poll(&(struct pollfd){witness->channel, POLLIN, 0}, 1, PATIENCE_MS) > 0 &&
           recv(witness->channel, &saw, sizeof saw, 0) > 0 && saw;
}

/* The kernel signals a group from its youngest member on, so the witness had it before us. */
bool witness_saw(struct witness *witness, int signal)
{
    siginfo_t stop = {0};
    if (witness->pid <= 0 || waitid(P_PID, (id_t)witness->pid, &stop, WSTOPPED | WNOHANG) != 0)
        return false;
    /* It was stopped with the group, and only we were continued. */
    if (stop.si_pid && kill(witness->pid, SIGCONT) == 0)
        ask(witness, SIGCONT);
    return ask(witness, signal);
}

void witness_stop(struct witness *witness)
{
    if (witness->channel >= 0)
        close(witness->channel);
    if (witness->pid > 0 && kill(witness->pid, SIGKILL) == 0)
        TEMP_FAILURE_RETRY(waitpid(witness->pid, NULL, 0));
}
