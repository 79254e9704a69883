/*
 * The one lock of all tables, since dependencies and owners reach across them. Events are sent
 * under it, which keeps their order; the program's callbacks never run under it.
 */
#ifndef TABLE_LOCK_H
#define TABLE_LOCK_H

#include "api/events.h"

#include <time.h>

/* The frame of the exported function that holds the lock. */
extern const void *trk_locked_frame;

/* Changes in a forked child, and is never zero. */
extern uint32_t trk_fork_epoch;

/* Gives `frame` back. */
const void *trk_lock(const void *frame);
/* Gives the frame with which to lock again. */
const void *trk_unlock(void);

static inline void unlock_at_scope_end(const void *const *frame)
{
    (void)frame;
    trk_unlock();
}

/* Holds the lock until the end of the block. Stacks start at the caller of `frame`. */
#define LOCK_TABLES(frame)                                                            \
    const void *const locked_ __attribute__((cleanup(unlock_at_scope_end), unused)) = \
        trk_lock(frame)

/* Runs the program's code from under the lock. Anything may have changed afterwards. */
#define UNLOCKED(call)                     \
    do {                                   \
        const void *frame_ = trk_unlock(); \
        call;                              \
        trk_lock(frame_);                  \
    } while (0)

/* Sends an event from under the lock. */
#define TELL(kind, ...) SEND(trk_locked_frame, kind, __VA_ARGS__)

/* Lets go of the lock until some load ends. False after the monotonic `deadline`, if any. */
bool trk_await_a_load(const struct timespec *deadline);
void trk_announce_a_load(void);

#endif
