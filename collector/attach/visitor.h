/*
 * The code and the stack frame with which a borrowed thread runs an errand, and then goes back to
 * what it was doing. It needs no tracer for that, so `track` may die at any moment.
 */
#ifndef COLLECTOR_ATTACH_VISITOR_H
#define COLLECTOR_ATTACH_VISITOR_H

#include "attach/target.h"

#include <wire/attach.h>

/* It ends where the thread's red zone begins. Its texts lie below it. */
struct visitor_frame {
    struct target_functions functions;
    uint64_t entry;            /* the recorder's function, or 0 to load it, */
    uint64_t path, entry_name; /* from these */
    uint64_t lock;             /* the loader's */
    int64_t dlerror_offset;    /* see struct target */
    uint64_t blocked, mask;    /* signals: during the visit, and before it */
    uint64_t after_call;       /* where a system call that a handler interrupts goes on, or 0, */
    uint64_t restarting_flags; /* unless the handler has one of these */
    uint64_t message;          /* from dlerror */
    uint64_t scratch[4];
    struct wire_visit visit;
};

extern const uint8_t visitor_code[], visitor_code_end[];

bool visitor_can_run(void); /* on this processor */

/* Where the code goes: in the unused end of a page of code. Empty if there is no such place. */
struct wire_span visitor_place(const struct target *target);

#endif
