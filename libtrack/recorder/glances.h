/* When a process offers its heap for a snapshot of owners. The collector may still decline. */
#ifndef RECORDER_GLANCES_H
#define RECORDER_GLANCES_H

#include "recorder/system.h"

/* Each counts the call. They come ever more seldom, so a long run has only a few dozen. */
bool glance_is_due_at_mark(const char *name);
bool glance_is_due_at_frame(void);
bool glance_is_due_at_growth(size_t new_pages);

/* On the main thread: has its exit offer one before any handler or destructor runs. */
void glance_before_teardown(void);

/* The C library is about to allocate or free for that, which the program must not be charged for.
 */
extern THREAD_LOCAL bool glance_awaits_own_call;

#endif
