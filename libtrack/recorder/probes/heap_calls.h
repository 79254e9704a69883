/* Records the calls of an allocator that is patched where it lies, since ours cannot come first. */
#ifndef RECORDER_PROBES_HEAP_CALLS_H
#define RECORDER_PROBES_HEAP_CALLS_H

#include "recorder/system.h"
#include "wire/heap_call.h"

#include <unwind.h>

/* Each takes a struct call, with the vector registers saved. */
void heap_call_begin(void *call);
void heap_call_end(void *call);

/* Whether `frame` lies within a call of this allocator by the calling thread. */
bool heap_call_is_open(enum wire_allocator allocator, const void *frame);
bool heap_call_is_under_way(void); /* of any, as far as is known */

/* The personality routine of a hook's frame: an exception ends the calls that it passes. */
_Unwind_Reason_Code heap_calls_unwind(int version, _Unwind_Action actions);

#endif
