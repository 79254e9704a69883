/*
 * The stacks of a record, loaded on demand and kept until it is closed. Frames are interned: one
 * line of one function is one pointer, however many addresses it was compiled to.
 */
#ifndef REPORT_STACKS_H
#define REPORT_STACKS_H

#include <record.h>
#include <viz.h>

/* Whose code a frame is, from the best site to the worst. */
enum frame_owner {
    OWNER_USER,
    OWNER_USER_NO_LINE,
    OWNER_WRAPPER, /* named by --wrapper or the policy */
    OWNER_LIBRARY, /* a system library or header */
    OWNER_RUNTIME, /* the C or C++ runtime, or an allocator */
};

struct stacks *stacks_new(struct record *record, const GPtrArray *wrappers);
void stacks_free(struct stacks *stacks);
const struct viz_stack *stacks_get(struct stacks *stacks, int64_t id);

/* Only for frames that came from stacks_get. */
enum frame_owner frame_owner(const struct viz_frame *frame);

#endif
