/* Whether a stopped thread can load a library and allocate, right where it stands. */
#ifndef COLLECTOR_ATTACH_SAFETY_H
#define COLLECTOR_ATTACH_SAFETY_H

#include "attach/target.h"
#include "capture/threads.h"

/* Rules out much without unwinding. For the thread that traces it, as is the next. */
bool safety_is_possible(struct target *target, const struct thread *thread);
bool safety_is_sure(struct target *target, struct unwinder *unwinder, const struct thread *thread);

/* In a join, or on a condition or a semaphore. The recorder's own waits are of other kinds. */
bool safety_is_awaiting_news(const struct thread *thread);

/* The thread's frames, innermost first, as struct graph_frame. */
GArray *safety_frames(struct unwinder *unwinder, const struct thread *thread);

#endif
