/* Starts a collector, and for `track run` the program beside it. */
#include "launch/command_line.h"
#include "launch/daemon.h"
#include "launch/files.h"
#include "launch/provenance.h"
#include "launch/relay.h"
#include "session/session.h"
#include "store/store.h"

#include <errno.h>
#include <poll.h>
#include <probe_set.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wire/environment.h>
#include <wire/recorder.h>

/* Returns only on failure, with errno set. */
static void become_program(const struct daemon *daemon, const struct probe_set *probes,
                           char **command, enum wire_program program)
{
    /* An outer run's collector would otherwise keep the program. */
    char **inherited = g_environ_unsetenv(g_get_environ(), WIRE_COLLECTOR_VARIABLE);
    inherited = probe_set_environment(probes, inherited);
    struct wire_launch launch = {daemon->recorder, daemon->address, program};
    size_t room = wire_environment_room(inherited, &launch);
    execvpe(command[0], command,
            wire_environment_build(inherited, &launch, g_new(char *, room), room));
}

/* Gives 0, or the status to exit with. */
static int start_program(const struct daemon *daemon, const struct probe_set *probes,
                         struct relay *relay, char **command, GError **error)
{
    char buffer[PATH_MAX];
    const char *path = wire_program_find(command[0], buffer, sizeof buffer);
    enum wire_program program = wire_program_inspect(path);
    int ends[2];
    relay->program = files_connect(ends) ? fork() : -1;
    if (relay->program < 0) {
        g_set_error(error, COLLECTOR_ERROR, 0, "cannot start %s: %s", path, g_strerror(errno));
        return COLLECTOR_EXIT_FAILED;
    }
    struct message answer;
    /* The child waits for the new record, or an older one could pass for the record of this run. */
    if (relay->program == 0) {
        close(ends[0]);
        if (channel_receive(ends[1], &answer, true) == MESSAGE_PUBLISHED) {
            relay_restore_signals(relay);
            become_program(daemon, probes, command, program);
        }
        int cause = errno;
        channel_send(daemon->channel, MESSAGE_NEVER_RAN, 0, 0, NULL);
        channel_send(ends[1], MESSAGE_NEVER_RAN, cause, 0, NULL);
        _exit(COLLECTOR_EXIT_FAILED);
    }
    close(ends[1]);
    bool has_record = daemon_announce(daemon, relay->program, program, path, error);
    if (has_record) {
        channel_send(ends[0], MESSAGE_PUBLISHED, 0, 0, NULL);
        channel_receive(ends[0], &answer, true);
    }
    close(ends[0]);
    if (has_record && answer.kind == MESSAGE_CLOSED) {
        channel_send(daemon->channel, MESSAGE_RUNNING, 0, 0, NULL);
        return 0;
    }
    waitpid(relay->program, NULL, 0);
    if (!has_record)
        return COLLECTOR_EXIT_FAILED;
    bool is_missing = answer.number == ENOENT;
    g_set_error(error, COLLECTOR_ERROR, 0, "cannot run %s: %s", command[0],
                is_missing && !strchr(command[0], '/') ? "command not found"
                                                       : g_strerror(answer.number));
    return is_missing ? COLLECTOR_EXIT_NOT_FOUND : COLLECTOR_EXIT_NOT_EXECUTABLE;
}

/* Waits for both the program and the collector. Leaves the collector's last message in `last`. */
static void supervise(const struct collector_options *options, const struct daemon *daemon,
                      struct relay *relay, struct message *last)
{
    int channel = daemon->channel;
    while (channel >= 0 || !relay->has_ended) {
        struct pollfd news[] = {{relay->signals, POLLIN, 0}, {channel, POLLIN, 0}};
        poll(news, G_N_ELEMENTS(news), -1);
        bool had_ended = relay->has_ended;
        relay_work(relay);
        if (relay->has_ended && !had_ended)
            channel_send(channel, MESSAGE_ENDED, relay->wait_status, 0, NULL);
        if (relay->is_interrupted)
            channel_send(channel, MESSAGE_FINISH, 0, 0, NULL);
        relay->is_interrupted = false;
        if (!news[1].revents)
            continue;
        if (channel_receive(channel, last, true) != MESSAGE_WAITING)
            channel = -1;
        else if (options->say)
            options->say("waiting for %d more %s %s; Ctrl-C finishes the record now", last->number,
                         last->number == 1 ? "process:" : "processes, such as", last->text);
    }
}

static struct collector_outcome conclude(const struct collector_options *options, int wait_status,
                                         const struct message *last, GError **error)
{
    if (last->kind != MESSAGE_DONE) {
        store_salvage(options->output);
        g_set_error(error, COLLECTOR_ERROR, 0,
                    "the collector died, and the program ran on; %s ends at its last snapshot",
                    options->output);
        return (struct collector_outcome){COLLECTOR_EXIT_FAILED, true};
    }
    if (*last->text) {
        g_set_error(error, COLLECTOR_ERROR, 0, "%s; %s", last->text,
                    last->number == SESSION_LEFT_LOG
                        ? "the record is whole only together with the -wal file beside it"
                        : "the program ran on unrecorded");
        return (struct collector_outcome){COLLECTOR_EXIT_FAILED, true};
    }
    int status = WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
    return (struct collector_outcome){status, true};
}

struct collector_outcome collector_run(const struct collector_options *options, char **command,
                                       GError **error)
{
    struct collector_outcome failed = {.status = COLLECTOR_EXIT_FAILED};
    g_autofree char *command_line = command_line_of_words(command, options->keeps_arguments);
    struct daemon daemon;
    struct relay relay;
    if (!daemon_start(&daemon, options, command_line, error))
        return failed;
    if (!relay_begin(&relay)) {
        g_set_error(error, COLLECTOR_ERROR, 0, "cannot watch for signals: %s", g_strerror(errno));
        daemon_release(&daemon, true);
        return failed;
    }
    struct message last = {0};
    failed.status = start_program(&daemon, options->probes, &relay, command, error);
    if (!failed.status) {
        const int needed[] = {daemon.channel, relay.signals, relay.witness.channel};
        if (options->gives_up_files)
            files_give_up(needed, G_N_ELEMENTS(needed), true);
        supervise(options, &daemon, &relay, &last);
    }
    daemon_release(&daemon, true);
    relay_end(&relay);
    return failed.status ? failed : conclude(options, relay.wait_status, &last, error);
}

bool collector_detach(const struct collector_options *options, pid_t pid, char **recorder,
                      char **address, GError **error)
{
    struct collector_options silent = *options;
    silent.say = NULL;
    g_autofree char *executable = command_line_executable(pid);
    g_autofree char *command = command_line_of_process(pid, executable, options->keeps_arguments);
    struct provenance *provenance = provenance_of(pid, command);
    silent.provenance = provenance;
    struct daemon daemon;
    bool has_started = daemon_start(&daemon, &silent, command, error);
    provenance_free(provenance);
    if (!has_started)
        return false;
    bool has_record = daemon_announce(&daemon, pid, WIRE_PROGRAM_ORDINARY, executable, error);
    *recorder = g_steal_pointer(&daemon.recorder);
    *address = g_steal_pointer(&daemon.address);
    daemon_release(&daemon, false);
    return has_record;
}
