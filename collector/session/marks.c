/*
 * Both ends of `track mark`. The socket's abstract name comes from the record's inode, so any path
 * to the record finds it and nothing is left behind. Each end checks that the other is its user's.
 */
#include "session/marks.h"

#include "base/text.h"
#include "session/channel.h"

#include <errno.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    LISTEN_INTERVAL_NS = 2000000,
    RETRY_PAUSE_NS = 10000000,
    PATIENCE_NS = 2000000000,
    LONGEST_NAME = 1000
};

struct marks {
    struct processes *processes;
    int listener, client; /* -1 for none */
    int64_t listened_ns, accepted_ns;
    struct message request;
};

/* Gives its length, or 0 with errno set. */
static socklen_t address_of(const char *path, struct sockaddr_un *address)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return 0;
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    int length = g_snprintf(address->sun_path + 1, sizeof address->sun_path - 1, "libtrack/%jx/%jx",
                            (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
}

static bool is_same_user(int peer)
{
    struct ucred who;
    socklen_t size = sizeof who;
    return getsockopt(peer, SOL_SOCKET, SO_PEERCRED, &who, &size) == 0 && who.uid == geteuid();
}

struct marks *marks_open(struct processes *processes, const char *path)
{
    struct marks *marks = g_new0(struct marks, 1);
    marks->processes = processes;
    marks->client = -1;
    marks->listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    struct sockaddr_un address;
    socklen_t length = marks->listener < 0 ? 0 : address_of(path, &address);
    if (length && bind(marks->listener, (struct sockaddr *)&address, length) == 0 &&
        listen(marks->listener, SOMAXCONN) == 0)
        return marks;
    run_note(processes->run, 0, "track mark cannot reach this run: %s", g_strerror(errno));
    if (marks->listener >= 0)
        close(marks->listener);
    marks->listener = -1;
    return marks;
}

static void hang_up(struct marks *marks)
{
    if (marks->client >= 0)
        close(marks->client);
    marks->client = -1;
    marks->request.kind = MESSAGE_NONE;
}

void marks_close(struct marks *marks)
{
    hang_up(marks);
    if (marks->listener >= 0)
        close(marks->listener);
    g_free(marks);
}

void marks_listen(struct marks *marks)
{
    int64_t now = marks->processes->run->clock.now_ns;
    if (marks->listener < 0 || marks->request.kind != MESSAGE_NONE ||
        now < marks->listened_ns + LISTEN_INTERVAL_NS)
        return;
    marks->listened_ns = now;
    if (marks->client < 0) {
        marks->client = accept4(marks->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
        marks->accepted_ns = now;
        if (marks->client < 0)
            return;
    }
    enum message_kind kind = MESSAGE_CLOSED;
    memset(&marks->request, 0, sizeof marks->request);
    if (is_same_user(marks->client))
        kind = channel_receive(marks->client, &marks->request, false);
    marks->request.text[LONGEST_NAME] = '\0';
    bool is_request = kind == MESSAGE_MARK || kind == MESSAGE_HURRY;
    if (!is_request && (kind != MESSAGE_NONE || now > marks->accepted_ns + PATIENCE_NS))
        hang_up(marks);
}

void marks_set(struct marks *marks)
{
    struct run *run = marks->processes->run;
    if (marks->request.kind == MESSAGE_HURRY) {
        processes_tick(marks->processes, true);
        run_commit_soon(run);
        hang_up(marks);
    }
    if (marks->request.kind != MESSAGE_MARK)
        return;
    const char *failure = NULL;
    if (marks->processes->live->len) {
        g_autofree char *name = text_escape_invalid(marks->request.text);
        processes_mark(marks->processes, marks->request.number ? SNAPSHOT_CYCLE : SNAPSHOT_MARK,
                       run_text(run, name));
        /* Whoever sets a mark is about to read the record, and needs its totals and names. */
        processes_tick(marks->processes, true);
        symbols_store(run->symbols, true);
        failure = run_commit(run, false) ? NULL : "the record cannot be written";
    } else if (run->clock.now_ns < marks->accepted_ns + PATIENCE_NS) {
        return; /* the program may be starting, or in the middle of an exec */
    } else {
        failure = "no process is being recorded";
    }
    channel_send(marks->client, MESSAGE_DONE, !failure, 0, failure);
    hang_up(marks);
}

/* The collector listens only from a moment after its record has appeared. */
static bool reach(int peer, const char *path)
{
    struct sockaddr_un address;
    socklen_t length = peer < 0 ? 0 : address_of(path, &address);
    for (int tries = 1; length && connect(peer, (struct sockaddr *)&address, length) != 0;
         tries++) {
        if (errno != ECONNREFUSED || tries == PATIENCE_NS / RETRY_PAUSE_NS)
            return false;
        g_usleep(RETRY_PAUSE_NS / 1000);
    }
    return length > 0;
}

/* Gives why the mark was not set, or NULL. The text may lie in `answer`. */
static const char *ask(int peer, const char *path, const char *name, bool is_cycle,
                       struct message *answer)
{
    if (!reach(peer, path))
        return errno != ECONNREFUSED
                   ? g_strerror(errno)
                   : "the run is ending, or is in another container or on another machine";
    if (!is_same_user(peer))
        return "the run belongs to another user";
    channel_send(peer, MESSAGE_MARK, is_cycle, 0, name);
    if (channel_receive(peer, answer, true) != MESSAGE_DONE)
        return "the run ended first";
    return answer->number ? NULL : answer->text;
}

bool collector_mark(const char *path, const char *name, bool is_cycle, GError **error)
{
    if (!*name || strlen(name) > LONGEST_NAME) {
        g_set_error(error, COLLECTOR_ERROR, 0, "a mark's name must have 1 to %d bytes",
                    LONGEST_NAME);
        return false;
    }
    record_await(path);
    struct record *record = record_open(path, error);
    if (!record)
        return false;
    enum record_progress progress = record_progress(record);
    record_close(record);

    struct message answer;
    int peer = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    const char *failure = progress == RECORD_FINISHED    ? "the run has finished"
                          : progress == RECORD_ABANDONED ? "the run is no longer being recorded"
                                                         : ask(peer, path, name, is_cycle, &answer);
    if (peer >= 0)
        close(peer);
    if (failure)
        g_set_error(error, COLLECTOR_ERROR, 0, "cannot set a mark in %s: %s", path, failure);
    return !failure;
}

void collector_hurry(const char *path)
{
    struct sockaddr_un address;
    socklen_t length = address_of(path, &address);
    int peer = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (peer < 0)
        return;
    if (length && connect(peer, (struct sockaddr *)&address, length) == 0)
        channel_send(peer, MESSAGE_HURRY, 0, 0, NULL);
    close(peer);
}
