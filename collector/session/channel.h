/* Messages between a collector and the process that started it, over a packet socket. */
#ifndef COLLECTOR_CHANNEL_H
#define COLLECTOR_CHANNEL_H

#include <limits.h>
#include <stdbool.h>

enum message_kind {
    MESSAGE_NONE,   /* yet */
    MESSAGE_CLOSED, /* the other side is gone */
    /* From the collector. */
    MESSAGE_RECORDER,  /* text: the path to preload */
    MESSAGE_READY,     /* text: the value of TRACK_COLLECTOR */
    MESSAGE_PUBLISHED, /* the new record is in place, so the program may run */
    MESSAGE_ATTACHED,  /* the hooks are in place; text: what the user should know, if anything */
    MESSAGE_WAITING,   /* number: processes that have outlived the program; text: one of them */
    MESSAGE_DONE,      /* number: a session_result; text: what failed, if anything */
    /* To the collector. */
    MESSAGE_STARTED, /* number: the pid; detail: its wire_program; text: its path */
    MESSAGE_RUNNING, /* one of these two follows MESSAGE_PUBLISHED */
    MESSAGE_NEVER_RAN,
    MESSAGE_ENDED,  /* number: its wait status */
    MESSAGE_FINISH, /* wait no longer */
    MESSAGE_MARK,   /* text, number and detail: a collector_mark. DONE says whether it was set. */
    MESSAGE_HURRY,  /* someone is watching, and the last commit is getting old */
};

struct message {
    enum message_kind kind;
    int number, detail;
    char text[2 * PATH_MAX];
};

/* `text` may be NULL. A closed channel is no error here. */
void channel_send(int channel, enum message_kind kind, int number, int detail, const char *text);

enum message_kind channel_receive(int channel, struct message *message, bool waits);

#endif
