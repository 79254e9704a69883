/* What the thread that asks for a scan still holds: its registers and the live part of its stack.
 */
#ifndef RECORDER_CALLER_H
#define RECORDER_CALLER_H

#include "wire/scan.h"

#include <ucontext.h>

/* As of its call to the function whose frame is `frame`; with NULL, to exit or quick_exit. */
void caller_describe(struct wire_caller *caller, const void *frame);

/* In a signal handler: as it was interrupted. */
void caller_describe_interrupted(struct wire_caller *caller, const ucontext_t *context);

#endif
