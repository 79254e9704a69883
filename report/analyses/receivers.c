/* The collector has read from the machine code who was given a block. The frees say who owns it. */
#include "analyses/receivers.h"

#include "analyses/receivers.sql.h"
#include "core/arrays.h"
#include "core/site.h"

#include <string.h>

/* A stack of lost blocks. */
struct delivery {
    const struct viz_stack *stack;
    size_t position; /* of the receiving line */
};

struct receiver {
    GArray *deliveries;
    bool frees_results, has_several_producers;
};

static void free_receiver(void *receiver)
{
    g_array_unref(((struct receiver *)receiver)->deliveries);
    g_free(receiver);
}

static size_t position_of(const struct viz_stack *stack, const struct viz_frame *frame)
{
    size_t position = 0;
    while (position < stack->count && stack->frames[position] != frame)
        position++;
    return position;
}

static void add_delivery(GHashTable *receivers, const struct viz_stack *stack,
                         const struct viz_frame *line)
{
    struct delivery delivery = {stack, position_of(stack, line)};
    if (delivery.position == 0 || delivery.position == stack->count)
        return;
    struct receiver *receiver = g_hash_table_lookup(receivers, line);
    if (!receiver) {
        receiver = g_new0(struct receiver, 1);
        receiver->deliveries = g_array_new(FALSE, FALSE, sizeof delivery);
        g_hash_table_insert(receivers, (void *)line, receiver);
    }
    g_array_append_val(receiver->deliveries, delivery);
    const struct delivery *first = &g_array_index(receiver->deliveries, struct delivery, 0);
    receiver->has_several_producers |=
        first->position != delivery.position ||
        memcmp(first->stack->frames, stack->frames, delivery.position * sizeof line) != 0;
}

/* What is freed within the call itself was only the callee's scratch. */
static bool is_freed_beside(const struct viz_stack *free_stack, const struct viz_frame *line)
{
    for (size_t i = 0; i < free_stack->count; i++)
        if (free_stack->frames[i]->function == line->function)
            return free_stack->frames[i] != line;
    return false;
}

static GHashTable *load_receivers(struct context *context)
{
    GHashTable *receivers = g_hash_table_new_full(NULL, NULL, NULL, free_receiver);
    EACH_ROW (row, sql_receivers(context->record)) {
        const struct viz_frame *line =
            site_of(stack_cache_frames_at(context->stacks, row->address));
        if (line && frame_owner(line) == OWNER_USER)
            add_delivery(receivers, context_stack(context, row->stack), line);
    }
    EACH_ROW (row, g_hash_table_size(receivers) ? sql_freed_sites(context->record) : NULL) {
        const struct viz_stack *stack = context_stack(context, row->stack);
        for (size_t i = 0; i < stack->count; i++) {
            struct receiver *receiver = g_hash_table_lookup(receivers, stack->frames[i]);
            if (receiver && !receiver->frees_results)
                receiver->frees_results =
                    is_freed_beside(context_stack(context, row->free_stack), stack->frames[i]);
        }
    }
    return receivers;
}

/* The same calls lead from the receiver to the function in which the stack ends. */
static bool is_on_the_way(const struct delivery *delivery, const struct viz_stack *stack,
                          size_t position)
{
    size_t innermost = position_of(stack, site_of(stack)), calls = position - innermost;
    if (innermost >= position || calls > delivery->position)
        return false;
    const struct viz_frame *const *own = stack->frames + innermost;
    const struct viz_frame *const *known = delivery->stack->frames + delivery->position - calls;
    return own[0]->function == known[0]->function &&
           memcmp(own + 1, known + 1, calls * sizeof *own) == 0;
}

const struct viz_frame *receiver_of(struct context *context, const struct viz_stack *stack,
                                    const struct viz_frame *site, enum receivers which)
{
    if (!context->receivers)
        context->receivers = load_receivers(context);
    for (size_t i = position_of(stack, site) + 1; i < stack->count; i++) {
        const struct receiver *receiver = g_hash_table_lookup(context->receivers, stack->frames[i]);
        if (!receiver || (which == OWNING_RECEIVER && !receiver->frees_results &&
                          !receiver->has_several_producers))
            continue;
        EACH (const struct delivery, delivery, receiver->deliveries)
            if (is_on_the_way(delivery, stack, i))
                return stack->frames[i];
    }
    return site;
}
