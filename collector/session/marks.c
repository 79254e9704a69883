/*
 * Both ends of `track mark`. The socket's abstract name comes from the record's inode, so any path
 * to the record finds it and nothing is left behind. Each end checks that the other is its user's.
 */
#include "session/marks.h"

#include "base/text.h"
#include "blocks/scan_notes.h"
#include "processes/scan_requests.h"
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
    bool is_set; /* only its scans are left */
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
    marks->is_set = false;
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

static void answer(struct marks *marks, const char *failure)
{
    channel_send(marks->client, MESSAGE_DONE, !failure, 0, failure);
    hang_up(marks);
}

static const char *why_unscannable(const struct processes *processes)
{
    const struct collector_options *options = &processes->run->options;
    if (options->scan == COLLECTOR_SCAN_OFF)
        return "the run has --scan off";
    if (options->heap_sample_bytes)
        return "a scan needs every block, and the run has --sample-heap";
    for (guint i = 0; i < processes->live->len; i++)
        if (((const struct process *)processes->live->pdata[i])->scan_notes->layout)
            return NULL;
    return "there is nothing to scan, since no process's heap is seen";
}

static void begin_mark(struct marks *marks)
{
    struct processes *processes = marks->processes;
    g_autofree char *name = text_escape_invalid(marks->request.text);
    struct collector_mark mark = {name, marks->request.number, marks->request.detail};
    const char *failure = !processes->live->len ? "no process is being recorded"
                          : mark.scans          ? why_unscannable(processes)
                                                : NULL;
    if (!failure) {
        processes_mark(processes, mark);
        marks->is_set = true;
    } else if (processes->live->len ||
               processes->run->clock.now_ns >= marks->accepted_ns + PATIENCE_NS) {
        answer(marks, failure); /* until then it may be starting, or in the middle of an exec */
    }
}

/* Whoever sets a mark is about to read the record, and needs its totals and names. */
static void finish_mark(struct marks *marks)
{
    struct run *run = marks->processes->run;
    processes_tick(marks->processes, true);
    symbols_store(run->symbols, true);
    g_autofree char *unscanned =
        marks->request.detail && run->ordered.failure
            ? g_strconcat("a process was not scanned: ", run->ordered.failure, NULL)
            : NULL;
    answer(marks, run_commit(run, false) ? unscanned : "the record cannot be written");
}

void marks_set(struct marks *marks)
{
    struct run *run = marks->processes->run;
    if (marks->request.kind == MESSAGE_HURRY) {
        processes_tick(marks->processes, true);
        run_commit_soon(run);
        hang_up(marks);
    }
    if (marks->request.kind == MESSAGE_MARK && !marks->is_set)
        begin_mark(marks);
    if (marks->is_set && (!marks->request.detail || scan_requests_are_delivered(run)))
        finish_mark(marks);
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

/* Gives why the mark was not set, or NULL. The text may lie in `reply`. */
static const char *ask(int peer, const char *path, struct collector_mark mark,
                       struct message *reply)
{
    if (!reach(peer, path))
        return errno != ECONNREFUSED
                   ? g_strerror(errno)
                   : "the run is ending, or is in another container or on another machine";
    if (!is_same_user(peer))
        return "the run belongs to another user";
    channel_send(peer, MESSAGE_MARK, mark.is_cycle, mark.scans, mark.name);
    if (channel_receive(peer, reply, true) != MESSAGE_DONE)
        return "the run ended first";
    return reply->number ? NULL : reply->text;
}

bool collector_mark(const char *path, struct collector_mark mark, GError **error)
{
    if (!*mark.name || strlen(mark.name) > LONGEST_NAME) {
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

    struct message reply;
    int peer = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    const char *failure = progress == RECORD_FINISHED    ? "the run has finished"
                          : progress == RECORD_ABANDONED ? "the run is no longer being recorded"
                                                         : ask(peer, path, mark, &reply);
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
