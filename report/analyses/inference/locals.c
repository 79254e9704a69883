/* Sorts calls by the member of a smart pointer that the user's line called. */
#include "analyses/inference/locals.h"

#include "core/site.h"

#include <string.h>

enum member { OTHER_MEMBER, CONSTRUCTOR, DESTRUCTOR, ASSIGNMENT, MEMBERS };

struct use {
    const char *function; /* of the user's; interned */
    enum member member;
};

static enum member member_named(const char *whole)
{
    g_autofree char *function = viz_short_name(whole ?: "");
    const char *name = g_strrstr(function, "::");
    if (!name)
        return OTHER_MEMBER;
    if (name[2] == '~')
        return DESTRUCTOR;
    if (g_str_equal(name + 2, "operator="))
        return ASSIGNMENT;
    g_autofree char *twice = g_strconcat(name + 2, name, NULL);
    return g_str_has_suffix(function, twice) ? CONSTRUCTOR : OTHER_MEMBER;
}

static struct use use_of(struct context *context, struct call_count call)
{
    const struct viz_stack *stack = context_stack(context, call.stack);
    const struct viz_frame *line = NULL;
    site_lines(stack, true, &line, 1);
    for (size_t i = 1; i < stack->count; i++) {
        enum member member =
            stack->frames[i] == line ? member_named(stack->frames[i - 1]->function) : OTHER_MEMBER;
        if (member && (member == DESTRUCTOR) == (call.count < 0))
            return (struct use){line->function, member};
    }
    return (struct use){0};
}

static bool may_assign(const struct tally *tally, struct context *context)
{
    enum { FRAMES_OF_A_POINTER = 10 };
    EACH (const struct call_count, call, tally->calls) {
        const struct viz_stack *stack = context_stack(context, call->count > 0 ? call->stack : 0);
        for (size_t i = 0; i < MIN(stack->count, FRAMES_OF_A_POINTER); i++)
            if (strstr(stack->frames[i]->function ?: "", "operator="))
                return true;
    }
    return false;
}

void tally_drop_locals(struct tally *tally, struct context *context)
{
    if (!may_assign(tally, context))
        return;
    GArray *calls = tally->calls;
    g_autofree struct use *uses = g_new(struct use, calls->len);
    for (unsigned i = 0; i < calls->len; i++)
        uses[i] = use_of(context, g_array_index(calls, struct call_count, i));
    for (unsigned i = 0; i < calls->len; i++) {
        int64_t sums[MEMBERS] = {0};
        for (unsigned k = 0; uses[i].member == ASSIGNMENT && k < calls->len; k++)
            if (uses[k].function == uses[i].function)
                sums[uses[k].member] += g_array_index(calls, struct call_count, k).count;
        for (unsigned k = 0;
             sums[CONSTRUCTOR] && sums[CONSTRUCTOR] == -sums[DESTRUCTOR] && k < calls->len; k++)
            if (uses[k].function == uses[i].function &&
                (uses[k].member == CONSTRUCTOR || uses[k].member == DESTRUCTOR))
                g_array_index(calls, struct call_count, k).count = 0;
    }
    for (unsigned i = calls->len; i-- > 0;)
        if (!g_array_index(calls, struct call_count, i).count)
            g_array_remove_index(calls, i);
}
