/* Whether this process is recording, from its first hook through forks to its exit. */
#ifndef RECORDER_SESSION_H
#define RECORDER_SESSION_H

#include "recorder/system.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct session {
    /*
     * Changes whenever what lanes have cached goes stale, and is 0 when there is no recording.
     * The kernel zeroes it in a forked child, even one that bypassed the fork handlers.
     */
    _Atomic uint64_t *generation;
    uint32_t process; /* unique in the run */
    pid_t pid;
    uint32_t joins;          /* how often this memory has been introduced to a collector */
    bool has_allocated;      /* since its fork, if any */
    bool is_attached;        /* the recorder came by `track attach`, and stays when that has left */
    _Atomic bool is_joining; /* a visit is about to start it again */
};

extern INTERNAL struct session session;

/* Starts or resumes recording if need be. False if nothing is to be recorded. */
bool session_ready(void);

/* The same, for a caller that knows any sanitizer to be set up, as it is when constructors run. */
bool session_ready_after_start_up(void);

/* Whether programs that this one starts should be recorded. */
bool session_has_collector(void);

/* For `track attach`, while no thread is inside the recorder. The arena is attached in between. */
void session_begin_attaching(void);
bool session_join_attached(void);

/* Whether `track attach` has left. That also goes for a forked child, which it does not follow. */
static inline bool session_has_detached(void)
{
    return session.is_attached && !session.is_joining && !*session.generation;
}

/* After the last exit handler. */
void session_at_exit(int status, void *unused);

void session_stop(void);
void session_forget_code(void);

#endif
