/*
 * The stacks of a record, loaded on demand and kept until it is closed. Frames are interned: one
 * line of one function is one pointer, however many addresses it was compiled to.
 */
#ifndef REPORT_STACKS_H
#define REPORT_STACKS_H

#include "core/names.h"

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

struct stack_cache *stack_cache_new(struct record *record, const GPtrArray *wrappers);
void stack_cache_free(struct stack_cache *stacks);
const struct viz_stack *stack_cache_get(struct stack_cache *stacks, int64_t id);

/* As tool_frames_of, for a stack that stack_cache_get gave; any other has none. */
const GPtrArray *stack_cache_tool_frames(struct stack_cache *stacks, const struct viz_stack *stack);

/* The functions that are inlined at one address, innermost first. */
const struct viz_stack *stack_cache_frames_at(struct stack_cache *stacks, int64_t address);

/* A line that no stack may have, in a file that some stack has; else NULL. `name` has no folder. */
const struct viz_frame *stack_cache_line(struct stack_cache *stacks, const char *name,
                                         uint32_t line);

/* Only for frames that came from the cache. */
enum frame_owner frame_owner(const struct viz_frame *frame);
enum name_role frame_role(const struct viz_frame *frame);
void frame_set_role(const struct viz_frame *frame, enum name_role role);

#endif
