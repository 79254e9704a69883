/*
 * Sums calls by the path of the user's lines above them; stacks without one share a path. If one
 * call of list_append takes three times and releases twice inside the library, that is one take.
 */
#include "analyses/inference/netting.h"

struct path {
    uint32_t stacks[2]; /* the shortest that took, and that released: they stand for the rest */
    size_t depths[2];
    int64_t sum; /* in the tally at hand */
};

struct netting {
    struct context *context;
    GHashTable *by_frames, *by_stack; /* to struct path; NULL for the user's own calls */
};

static struct path *path_of(struct netting *netting, uint32_t id)
{
    void *known;
    if (g_hash_table_lookup_extended(netting->by_stack, GUINT_TO_POINTER(id), NULL, &known))
        return known;
    const struct viz_stack *stack = context_stack(netting->context, id);
    size_t own = 0;
    while (own < stack->count && frame_owner(stack->frames[own]) >= OWNER_LIBRARY)
        own++;
    struct path *path = NULL;
    if (own > 0 || stack->count == 0) {
        g_autoptr(GBytes) frames =
            g_bytes_new(stack->frames + own, (stack->count - own) * sizeof *stack->frames);
        path = g_hash_table_lookup(netting->by_frames, frames);
        if (!path) {
            path = g_new(struct path, 1);
            *path = (struct path){.depths = {SIZE_MAX, SIZE_MAX}};
            g_hash_table_insert(netting->by_frames, g_steal_pointer(&frames), path);
        }
    }
    g_hash_table_insert(netting->by_stack, GUINT_TO_POINTER(id), path);
    return path;
}

static void choose_stacks(struct netting *netting, const struct tally *tally)
{
    EACH (const struct call_count, call, tally->calls) {
        struct path *path = path_of(netting, call->stack);
        size_t depth = context_stack(netting->context, call->stack)->count;
        if (path && depth < path->depths[call->count < 0]) {
            path->depths[call->count < 0] = depth;
            path->stacks[call->count < 0] = call->stack;
        }
    }
}

static void net_tally(struct netting *netting, struct tally *tally)
{
    g_autoptr(GArray) calls = g_array_copy(tally->calls);
    bool is_changed = false;
    EACH (const struct call_count, call, calls) {
        struct path *path = path_of(netting, call->stack);
        if (path)
            path->sum += call->count;
    }
    g_array_set_size(tally->calls, 0);
    for (unsigned i = 0; i < calls->len; i++) {
        struct call_count call = g_array_index(calls, struct call_count, i), net = call;
        struct path *path = path_of(netting, call.stack);
        if (path) {
            net = (struct call_count){path->stacks[path->sum < 0], path->sum};
            path->sum = 0;
        }
        is_changed |= net.stack != call.stack || net.count != call.count;
        tally_add(tally, net.stack, net.count);
    }
    if (is_changed)
        g_clear_pointer(&tally->history, g_array_unref);
}

void net_library_calls(struct context *context, const GPtrArray *tallies)
{
    g_autoptr(GHashTable) by_frames =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
    g_autoptr(GHashTable) by_stack = g_hash_table_new(NULL, NULL);
    struct netting netting = {context, by_frames, by_stack};
    for (unsigned i = 0; i < tallies->len; i++)
        choose_stacks(&netting, tallies->pdata[i]);
    for (unsigned i = 0; i < tallies->len; i++)
        net_tally(&netting, tallies->pdata[i]);
}
