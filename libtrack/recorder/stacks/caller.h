/* Where the program's own use of this thread's stack and registers ends. */
#ifndef RECORDER_CALLER_H
#define RECORDER_CALLER_H

#include "wire/scan.h"

/* Describes the caller of the function that has `frame`, or with NULL the caller of exit. */
void caller_describe(struct wire_caller *caller, const void *frame);

#endif
