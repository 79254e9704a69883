/* Starts a collector for a process that is already running, and tells it when to leave. */
#include "attach/target.h"
#include "launch/command_line.h"
#include "launch/daemon.h"
#include "session/session.h"
#include "store/store.h"

#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>
#include <wire/arena.h>

/* A blocked signal is kept even if it is ignored, as a shell has SIGINT in a background job. */
static int catch_interruptions(sigset_t *former)
{
    sigset_t set;
    struct sigaction hang_up;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN)
        sigaddset(&set, SIGHUP);
    sigprocmask(SIG_BLOCK, &set, former);
    return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

/* Leaves the collector's last message in `last`. */
static void supervise(const struct collector_options *options, pid_t pid, int64_t duration_ns,
                      int channel, int signals, struct message *last)
{
    enum { NS_IN_MS = 1000000 };
    int64_t due_ns = -1;
    for (;;) {
        struct pollfd news[] = {{channel, POLLIN, 0}, {signals, POLLIN, 0}};
        int64_t left_ms = (MAX(due_ns - (int64_t)wire_monotonic_ns(), 0) + NS_IN_MS - 1) / NS_IN_MS;
        poll(news, G_N_ELEMENTS(news), due_ns < 0 ? -1 : (int)MIN(left_ms, G_MAXINT));
        struct signalfd_siginfo signal;
        if (read(signals, &signal, sizeof signal) > 0 ||
            (due_ns >= 0 && (int64_t)wire_monotonic_ns() >= due_ns)) {
            channel_send(channel, MESSAGE_FINISH, 0, 0, NULL);
            due_ns = -1;
        }
        if (!news[0].revents)
            continue;
        if (channel_receive(channel, last, true) != MESSAGE_ATTACHED)
            return;
        due_ns = duration_ns < 0 ? -1 : (int64_t)wire_monotonic_ns() + duration_ns;
        if (options->say)
            options->say("attached to process %d; Ctrl-C detaches", pid);
        if (options->say && *last->text)
            options->say("%s", last->text);
    }
}

static bool conclude(const struct collector_options *options, pid_t pid, const struct message *last,
                     GError **error)
{
    if (last->kind != MESSAGE_DONE) {
        store_salvage(options->output);
        return target_refuse(error,
                             "the collector died, and the process runs on; %s ends at its "
                             "last snapshot",
                             options->output);
    }
    if (last->number == SESSION_NO_RECORD)
        return target_refuse(error, "cannot attach to process %d: %s", pid, last->text);
    return !*last->text || target_refuse(error, "%s; the process runs on", last->text);
}

bool collector_attach(const struct collector_options *given, pid_t pid, int64_t duration_ns,
                      GError **error)
{
    if (!target_check(pid, error)) {
        g_prefix_error(error, "cannot attach to process %d: ", pid);
        return false;
    }
    struct collector_options options = *given;
    options.attaches = true;
    options.no_teardown = true; /* whether it keeps an object on purpose was said before */
    g_autofree char *executable = command_line_executable(pid);
    g_autofree char *command = command_line_of_process(pid, executable, options.keeps_arguments);
    struct daemon daemon;
    if (!daemon_start(&daemon, &options, command, error))
        return false;
    sigset_t former;
    int signals = catch_interruptions(&former);
    bool has_record = daemon_announce(&daemon, pid, WIRE_PROGRAM_ORDINARY, executable, error);
    struct message last = {0};
    if (has_record) {
        channel_send(daemon.channel, MESSAGE_RUNNING, 0, 0, NULL);
        supervise(&options, pid, duration_ns, daemon.channel, signals, &last);
    }
    daemon_release(&daemon, true);
    for (struct signalfd_siginfo late; read(signals, &late, sizeof late) > 0;) {
    }
    close(signals);
    sigprocmask(SIG_SETMASK, &former, NULL);
    return has_record && conclude(&options, pid, &last, error);
}
