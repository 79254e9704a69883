/* The program stays in our process group, so the terminal treats it as it would without us. */
#include "launch/relay.h"

#include <fcntl.h>
#include <glib.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

bool relay_begin(struct relay *relay)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t relayed;
    sigfillset(&relayed);
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++)
        sigdelset(&relayed, faults[i]);
    int first = signalfd(-1, &relayed, SFD_CLOEXEC | SFD_NONBLOCK);
    if (first < 0)
        return false;
    *relay = (struct relay){.signals = fcntl(first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)};
    close(first);
    sigprocmask(SIG_BLOCK, &relayed, &relay->old_mask);
    /* If it were ignored, there would be no status to wait for. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &relay->old_child_action);
    relay->witness = witness_start();
    return true;
}

void relay_restore_signals(const struct relay *relay)
{
    sigaction(SIGCHLD, &relay->old_child_action, NULL);
    sigprocmask(SIG_SETMASK, &relay->old_mask, NULL);
}

static bool is_terminal_stop(int signal)
{
    return signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU;
}

static void stop_self(int signal)
{
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, signal);
    raise(signal);
    sigprocmask(SIG_UNBLOCK, &stop, NULL);
    sigprocmask(SIG_BLOCK, &stop, NULL);
}

static void pass_on(struct relay *relay, const struct signalfd_siginfo *info)
{
    int signal = (int)info->ssi_signo;
    bool reached_group = witness_saw(&relay->witness, signal);
    if (info->ssi_code <= SI_USER && (pid_t)info->ssi_pid == relay->program) {
        /* It meant the parent that it would have had, as a server does to say it is ready. */
        if (!reached_group)
            kill(getppid(), signal);
    } else if (!reached_group || getpgid(relay->program) != getpgrp()) {
        kill(relay->program, signal);
    }
}

static void take_signal(struct relay *relay, const struct signalfd_siginfo *info)
{
    int signal = (int)info->ssi_signo;
    if (signal == SIGCHLD || (info->ssi_code <= SI_USER && (pid_t)info->ssi_pid == getpid()))
        return;
    if (is_terminal_stop(signal) || signal == SIGCONT)
        relay->is_asked_to_stop = signal != SIGCONT;
    if (signal == SIGCONT)
        relay->stopped_by = 0;
    if (!relay->has_ended)
        pass_on(relay, info);
    else if (is_terminal_stop(signal))
        stop_self(signal);
    else if (signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT)
        relay->is_interrupted = true;
}

static void take_signals(struct relay *relay)
{
    for (struct signalfd_siginfo info; read(relay->signals, &info, sizeof info) == sizeof info;)
        take_signal(relay, &info);
}

static bool is_in_foreground(void)
{
    int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    bool is_ours = terminal >= 0 && tcgetpgrp(terminal) == getpgrp();
    if (terminal >= 0)
        close(terminal);
    return is_ours;
}

void relay_work(struct relay *relay)
{
    take_signals(relay);
    int status;
    while (!relay->has_ended &&
           waitpid(relay->program, &status, WNOHANG | WUNTRACED | WCONTINUED) > 0) {
        relay->stopped_by = WIFSTOPPED(status) ? WSTOPSIG(status) : 0;
        relay->has_ended = WIFEXITED(status) || WIFSIGNALED(status);
        relay->wait_status = status;
    }
    /* Only when a shell is to continue us. Whoever stops just the program continues just that. */
    if (relay->stopped_by &&
        (relay->is_asked_to_stop || (is_terminal_stop(relay->stopped_by) && is_in_foreground()))) {
        stop_self(relay->stopped_by);
        relay->stopped_by = relay->is_asked_to_stop = 0;
    }
}

void relay_end(struct relay *relay)
{
    witness_stop(&relay->witness);
    for (struct signalfd_siginfo late; read(relay->signals, &late, sizeof late) == sizeof late;) {
    }
    close(relay->signals);
    relay_restore_signals(relay);
}
