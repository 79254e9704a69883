/* Compares stacks frame by frame. */
#include "core/stack_lines.h"

#include "core/site.h"

#include <string.h>

guint stack_hash(const void *stack)
{
    const struct viz_stack *lines = stack;
    guint hash = 0;
    for (size_t i = 0; i < lines->count; i++)
        hash = hash * 31 + g_direct_hash(lines->frames[i]);
    return hash;
}

gboolean stack_equal(const void *left, const void *right)
{
    const struct viz_stack *a = left, *b = right;
    return a == b ||
           (a->count == b->count &&
            (!a->count || memcmp(a->frames, b->frames, a->count * sizeof *a->frames) == 0));
}

void *stack_user_path(const struct viz_stack *stack)
{
    size_t hash = 0;
    for (size_t i = 0; i < stack->count; i++)
        if (frame_owner(stack->frames[i]) < OWNER_LIBRARY)
            hash = hash * 1000003 + GPOINTER_TO_SIZE(stack->frames[i]);
    return GSIZE_TO_POINTER(hash);
}

bool stack_has(const struct viz_stack *stack, const struct viz_frame *frame)
{
    for (size_t i = 0; i < stack->count; i++)
        if (stack->frames[i] == frame)
            return true;
    return false;
}

size_t stack_shared_callers(const struct viz_stack *a, const struct viz_stack *b)
{
    size_t shared = 0;
    while (shared < MIN(a->count, b->count) &&
           a->frames[a->count - 1 - shared] == b->frames[b->count - 1 - shared])
        shared++;
    return shared;
}

bool stack_is_within(const struct viz_stack *inner, const struct viz_stack *outer,
                     const struct viz_frame *site)
{
    for (size_t depth = 1; depth <= MIN(inner->count, outer->count); depth++) {
        const struct viz_frame *a = inner->frames[inner->count - depth];
        const struct viz_frame *b = outer->frames[outer->count - depth];
        if (b == site)
            return a == b || (a->function && g_strcmp0(a->function, b->function) == 0);
        if (a != b)
            return false;
    }
    return false;
}

struct viz_stack stack_above_helpers(const struct viz_stack *other, const struct viz_stack *stack,
                                     const struct viz_frame *site)
{
    size_t shared = 0;
    while (shared < MIN(stack->count, other->count) && stack->frames[shared] != site &&
           stack->frames[shared] == other->frames[shared])
        shared++;
    return shared ? (struct viz_stack){other->count - shared, other->frames + shared} : *other;
}
