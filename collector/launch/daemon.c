/* Forks the collector, out of reach of the terminal and of signals meant for the program. */
#include "launch/daemon.h"

#include "launch/files.h"
#include "session/session.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define RECORDER_FROM_PREFIX "lib/track/libtrack-recorder.so"

static char *find_recorder(GError **error)
{
    g_autofree char *command = g_file_read_link("/proc/self/exe", error);
    if (!command)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(command);
    g_autofree char *path = g_canonicalize_filename("../" RECORDER_FROM_PREFIX, folder);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        g_set_error(error, COLLECTOR_ERROR, 0, "cannot open the recorder %s: %s", path,
                    g_strerror(errno));
        return NULL;
    }
    /* LD_PRELOAD has no way to quote its separators. */
    if (strpbrk(path, " :\n"))
        return g_strdup_printf("/proc/%d/fd/%d", getpid(), file);
    close(file);
    return g_steal_pointer(&path);
}

static void step_aside(int channel, bool keeps_stderr)
{
    static const int ignored[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1,
                                  SIGUSR2, SIGPIPE, SIGXFSZ, SIGTSTP, SIGTTOU};
    for (size_t i = 0; i < G_N_ELEMENTS(ignored); i++)
        signal(ignored[i], SIG_IGN);
    setsid();
    prctl(PR_SET_NAME, "track-collector");
    files_give_up(&channel, 1, keeps_stderr);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

/* A closed channel does not say that the program never ran: `track` may have been killed since. */
static bool await_program(struct session *session, int channel, struct message *started,
                          GError **error)
{
    if (channel_receive(channel, started, true) != MESSAGE_STARTED ||
        !session_publish(session, started->number, error))
        return false;
    channel_send(channel, MESSAGE_PUBLISHED, 0, 0, NULL);
    struct message answer;
    return channel_receive(channel, &answer, true) != MESSAGE_NEVER_RAN;
}

static void serve(const struct collector_options *options, const char *command, int channel)
{
    g_autoptr(GError) error = NULL;
    enum session_result result = SESSION_NO_RECORD;
    g_autofree char *recorder = find_recorder(&error);
    struct session *session = recorder ? session_new(options, command, &error) : NULL;
    if (session) {
        channel_send(channel, MESSAGE_RECORDER, 0, 0, recorder);
        channel_send(channel, MESSAGE_READY, 0, 0, session_address(session));
        struct message started;
        if (await_program(session, channel, &started, &error))
            result = session_record(session, &started, recorder, channel, &error);
        else
            session_withdraw(session);
        session_close(session);
    }
    channel_send(channel, MESSAGE_DONE, (int)result, 0, error ? error->message : NULL);
}

static void explain_failure(const struct message *last, GError **error)
{
    g_set_error_literal(error, COLLECTOR_ERROR, 0,
                        last->kind == MESSAGE_DONE ? last->text
                                                   : "the collector died while starting");
}

static bool await_ready(struct daemon *daemon, GError **error)
{
    struct message message;
    if (channel_receive(daemon->channel, &message, true) == MESSAGE_RECORDER) {
        daemon->recorder = g_strdup(message.text);
        channel_receive(daemon->channel, &message, true);
    }
    if (message.kind == MESSAGE_READY) {
        daemon->address = g_strdup(message.text);
        return true;
    }
    explain_failure(&message, error);
    daemon_release(daemon, true);
    return false;
}

bool daemon_start(struct daemon *daemon, const struct collector_options *options,
                  const char *command, GError **error)
{
    int ends[2];
    pid_t pid = files_connect(ends) ? fork() : -1;
    if (pid < 0) {
        g_set_error(error, COLLECTOR_ERROR, 0, "cannot start the collector: %s", g_strerror(errno));
        return false;
    }
    if (pid == 0) {
        step_aside(ends[1], options->say != NULL);
        serve(options, command, ends[1]);
        exit(EXIT_SUCCESS);
    }
    close(ends[1]);
    *daemon = (struct daemon){.pid = pid, .channel = ends[0]};
    return await_ready(daemon, error);
}

bool daemon_announce(const struct daemon *daemon, pid_t pid, enum wire_program program,
                     const char *path, GError **error)
{
    channel_send(daemon->channel, MESSAGE_STARTED, pid, (int)program, path);
    struct message answer;
    if (channel_receive(daemon->channel, &answer, true) == MESSAGE_PUBLISHED)
        return true;
    explain_failure(&answer, error);
    return false;
}

void daemon_release(struct daemon *daemon, bool waits_for_exit)
{
    close(daemon->channel);
    if (waits_for_exit)
        TEMP_FAILURE_RETRY(waitpid(daemon->pid, NULL, 0));
    g_clear_pointer(&daemon->recorder, g_free);
    g_clear_pointer(&daemon->address, g_free);
}
