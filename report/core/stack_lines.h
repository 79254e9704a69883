/* Compares stacks by their lines. Frames are interned, so equal ones are one pointer. */
#ifndef REPORT_CORE_STACK_LINES_H
#define REPORT_CORE_STACK_LINES_H

#include <viz.h>

/* Stacks count as one if they name the same lines, as those of an unrolled loop do. */
guint stack_hash(const void *stack);
gboolean stack_equal(const void *left, const void *right);

/* A hash, equal for stacks that differ only inside libraries. NULL if no frame is the user's. */
void *stack_user_path(const struct viz_stack *stack);

bool stack_has(const struct viz_stack *stack, const struct viz_frame *frame);

/* How many of their outermost frames two stacks have in common. */
size_t stack_shared_callers(const struct viz_stack *a, const struct viz_stack *b);

/* Whether `inner` ran within the same call of the function in which `outer` has the line `site`. */
bool stack_is_within(const struct viz_stack *inner, const struct viz_stack *outer,
                     const struct viz_frame *site);

/*
 * `other` without the helpers that it shares with `stack` below `site`. Its first line is then at
 * the same remove from a free or release as the site is.
 */
struct viz_stack stack_above_helpers(const struct viz_stack *other, const struct viz_stack *stack,
                                     const struct viz_frame *site);

#endif
