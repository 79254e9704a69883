/* The collector has read from the machine code who was given a block. The frees say who owns it. */
#include "analyses/receivers.h"

#include "analyses/receivers.sql.h"
#include "core/arrays.h"
#include "core/site.h"

#include <string.h>

struct delivery {
    const struct viz_stack *stack;
    size_t from, position; /* of the line that had the pointer first, and of the receiving one */
    bool is_take, was_stored;
};

struct receiver {
    GArray *deliveries; /* one for each way that leads to the line */
    bool frees_results, has_several_producers;
};

struct receivers {
    GHashTable *by_line;
    GHashTable *followed; /* arrays of deliveries, for the stacks whose own pointer was followed */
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

/* Of the functions that are inlined at `call`, the innermost that `use` lies in too. */
static size_t shared_function(const struct viz_stack *call, const struct viz_stack *use)
{
    size_t own = call->count - 1;
    for (size_t other = use->count - 1; use->count && own && other; own--, other--)
        if (call->frames[own] != use->frames[other] ||
            call->frames[own - 1]->function != use->frames[other - 1]->function)
            break;
    return own;
}

/* The innermost function that can drop the pointer; if none can, the outermost that has it. */
static const struct viz_frame *receiving_line(struct context *context, int64_t address,
                                              bool is_take)
{
    const struct viz_stack *call = stack_cache_frames_at(context->stacks, address);
    size_t dropping = SIZE_MAX, having = 0;
    EACH_ROW (row, call->count ? sql_last_uses(context->record, address, is_take) : NULL) {
        size_t level = shared_function(call, stack_cache_frames_at(context->stacks, row->at));
        if (row->how == CUSTODY_GIVEN)
            having = MAX(having, level);
        else
            dropping = MIN(dropping, level);
    }
    size_t level = dropping < SIZE_MAX ? dropping : having;
    return call->count ? site_of(&(struct viz_stack){call->count - level, call->frames + level})
                       : NULL;
}

static guint hash_way(const void *key)
{
    const struct delivery *delivery = key;
    guint hash = 0;
    for (size_t i = 0; i <= delivery->position; i++)
        hash = hash * 31 + g_direct_hash(delivery->stack->frames[i]);
    return hash;
}

static gboolean is_same_way(const void *left, const void *right)
{
    const struct delivery *a = left, *b = right;
    return a->position == b->position && a->from == b->from && a->is_take == b->is_take &&
           a->was_stored == b->was_stored &&
           memcmp(a->stack->frames, b->stack->frames, (a->position + 1) * sizeof(void *)) == 0;
}

static GArray *deliveries_of(struct receivers *receivers, const struct viz_stack *stack)
{
    GArray *own = g_hash_table_lookup(receivers->followed, stack);
    if (!own)
        g_hash_table_insert(receivers->followed, (void *)stack,
                            own = g_array_new(FALSE, FALSE, sizeof(struct delivery)));
    return own;
}

/* `ways` has the deliveries that differ inside their receiving lines. */
static void add_way(struct receivers *receivers, GHashTable *ways, struct delivery delivery)
{
    if (!g_hash_table_add(ways, g_memdup2(&delivery, sizeof delivery)))
        return;
    const struct viz_frame *line = delivery.stack->frames[delivery.position];
    struct receiver *receiver = g_hash_table_lookup(receivers->by_line, line);
    if (!receiver) {
        receiver = g_new0(struct receiver, 1);
        receiver->deliveries = g_array_new(FALSE, FALSE, sizeof delivery);
        g_hash_table_insert(receivers->by_line, (void *)line, receiver);
    }
    g_array_append_val(receiver->deliveries, delivery);
    const struct delivery *first = &g_array_index(receiver->deliveries, struct delivery, 0);
    receiver->has_several_producers |=
        first->position != delivery.position ||
        memcmp(first->stack->frames, delivery.stack->frames, delivery.position * sizeof line) != 0;
}

static void load_deliveries(struct context *context, struct receivers *receivers)
{
    const struct viz_frame *line = NULL;
    g_autoptr(GHashTable) ways = g_hash_table_new_full(hash_way, is_same_way, g_free, NULL);
    struct receivers_row last = {0};
    EACH_ROW (row, sql_receivers(context->record)) {
        if (row->address != last.address || row->is_take != last.is_take)
            line = receiving_line(context, row->address, row->is_take);
        last = *row;
        const struct viz_stack *stack = context_stack(context, row->stack);
        const struct viz_stack *giver = stack_cache_frames_at(context->stacks, row->giver);
        struct delivery delivery = {stack, giver->count ? position_of(stack, giver->frames[0]) : 0,
                                    position_of(stack, line), row->is_take, row->was_stored};
        GArray *own = deliveries_of(receivers, stack);
        if (delivery.position && delivery.position < stack->count &&
            frame_owner(line) == OWNER_USER) {
            g_array_append_val(own, delivery);
            add_way(receivers, ways, delivery);
        }
    }
}

/* What is freed within the call itself was only the callee's scratch. */
static bool is_freed_beside(const struct viz_stack *free_stack, const struct viz_frame *line)
{
    for (size_t i = 0; i < free_stack->count; i++)
        if (free_stack->frames[i]->function == line->function)
            return free_stack->frames[i] != line;
    return false;
}

static void free_receivers(struct receivers *receivers)
{
    g_hash_table_unref(receivers->by_line);
    g_hash_table_unref(receivers->followed);
    g_free(receivers);
}

static struct receivers *load_receivers(struct context *context)
{
    struct receivers *receivers = g_new(struct receivers, 1);
    *receivers =
        (struct receivers){g_hash_table_new_full(NULL, NULL, NULL, free_receiver),
                           g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    load_deliveries(context, receivers);
    EACH_ROW (row,
              g_hash_table_size(receivers->by_line) ? sql_freed_sites(context->record) : NULL) {
        const struct viz_stack *stack = context_stack(context, row->stack);
        for (size_t i = 0; i < stack->count; i++) {
            struct receiver *receiver = g_hash_table_lookup(receivers->by_line, stack->frames[i]);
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

static bool delivers(const struct receiver *receiver, const struct delivery *delivery,
                     const struct viz_stack *stack, size_t position, enum received what)
{
    if (delivery->is_take != (what == RECEIVED_TAKE) || !is_on_the_way(delivery, stack, position))
        return false;
    /* A function that keeps a copy may be the owner, and lend the block out. */
    return what != RECEIVED_BLOCK || !delivery->was_stored || receiver->frees_results ||
           receiver->has_several_producers;
}

const struct viz_frame *receiver_of(struct context *context, const struct viz_stack *stack,
                                    const struct viz_frame *site, enum received what)
{
    const struct receivers *receivers = context->receivers =
        context->receivers ?: load_receivers(context);
    context->free_receivers = free_receivers;
    const GArray *followed = g_hash_table_lookup(receivers->followed, stack);
    if (!followed && what != RECEIVED_OBJECT)
        return site;
    size_t own = position_of(stack, site);
    for (size_t i = own + 1; i < stack->count; i++) {
        const struct receiver *receiver = g_hash_table_lookup(receivers->by_line, stack->frames[i]);
        if (!receiver)
            continue;
        const GArray *deliveries = followed ?: receiver->deliveries;
        EACH (const struct delivery, delivery, deliveries)
            if (delivery->stack->frames[delivery->position] == stack->frames[i] &&
                delivery->position - delivery->from >= i - own &&
                delivers(receiver, delivery, stack, i, what))
                return stack->frames[i];
    }
    return site;
}
