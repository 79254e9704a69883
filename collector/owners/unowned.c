/* Finds the blocks from which all that no root owns hangs, and says which of them are cycles. */
#include "owners/growth.h"

/* Marks what `first` leads to; for IS_REACHED by any pointer. False if it had the mark already. */
static bool flood(struct growth *growth, uint32_t first, uint8_t mark)
{
    const struct graph *graph = growth->graph;
    uint32_t *pending = growth->queue + growth->queued, count = 0;
    if (growth->flags[first] & mark)
        return false;
    growth->flags[pending[count++] = first] |= mark;
    while (count) {
        uint32_t node = pending[--count];
        GRAPH_EACH_EDGE (edge, graph, node) {
            enum claim claim = growth->claims->of_edge[edge - graph->edges].claim;
            if (!growth->tree->group_of[edge->target] && !(growth->flags[edge->target] & mark) &&
                (mark == IS_REACHED ||
                 (claim >= CLAIM_FAINT && claim == growth->claims->best[edge->target])))
                growth->flags[pending[count++] = edge->target] |= mark;
        }
    }
    return true;
}

static int compare_words(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/*
 * The blocks from which the rest hang, found as passes/losses.c does. Of a cycle that is the member
 * which no smart pointer owns, or else an object rather than a container's storage.
 */
static GArray *find_sources(struct growth *growth)
{
    const struct graph *graph = growth->graph;
    GArray *order = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (uint32_t node = 0; node < graph->count; node++) {
        if (growth->tree->group_of[node])
            continue;
        const struct block_type *type = typing_of(growth->tree->typing, node);
        uint64_t rank = growth->claims->best[node] < CLAIM_STRONG  ? 0
                        : type->is_storage                         ? 3
                        : type->type && type_is_lambda(type->type) ? 2
                                                                   : 1;
        uint64_t key = (rank << NODE_SITE_BITS | graph->nodes[node].site) << 32 | node;
        g_array_append_val(order, key);
    }
    g_array_sort(order, compare_words);
    uint64_t *nodes = (uint64_t *)(void *)order->data;
    unsigned starts = 0;
    for (unsigned i = 0; i < order->len; i++)
        if (flood(growth, (uint32_t)nodes[i], IS_SEEN))
            nodes[starts++] = (uint32_t)nodes[i];
    for (unsigned i = starts; i-- > 0;)
        if (flood(growth, (uint32_t)nodes[i], IS_COVERED))
            growth->flags[nodes[i]] |= IS_SOURCE;
    return g_array_set_size(order, starts);
}

/* The field in which an object keeps a smart pointer to itself, or NULL. */
static const struct field *own_smart_pointer(const struct growth *growth, uint32_t node)
{
    const struct graph *graph = growth->graph;
    const struct node *block = &graph->nodes[node];
    for (unsigned i = graph_first_tag(graph, block->start); graph->tags && i < graph->tags->len;
         i++) {
        struct tag tag = g_array_index(graph->tags, struct tag, i);
        if (tag.address >= node_end(block))
            break;
        const struct field *field = tag.value == block->start && block->owners
                                        ? typing_field_in(growth->tree->typing, node,
                                                          (struct pointer){tag.address, node, 0})
                                        : NULL;
        if (field && field->role == FIELD_STRONG)
            return field;
    }
    return NULL;
}

static void put_cycle(struct growth *growth, uint32_t node, const struct field *own)
{
    struct tree *tree = growth->tree;
    growth_put(growth, tree_root(tree, ROOT_CYCLE, NULL), node, 0);
    growth->flags[node] |= STARTS_CYCLE;
    struct share *share =
        own ? tree_share(tree,
                         tree_field_of(tree, (struct way){tree->group_of[node], node, own,
                                                          CLAIM_STRONG, node}),
                         node)
            : NULL;
    if (share)
        *share = (struct share){share->key, share->count + 1, true, true};
}

static void mark_reached(struct growth *growth)
{
    for (enum delay delay = DELAY_ONLOOKER; delay < DELAYS; delay++) {
        for (unsigned i = 0; i < growth->delayed[delay]->len; i++) {
            uint32_t target =
                target_of(growth, g_array_index(growth->delayed[delay], struct reference, i));
            if (!growth->tree->group_of[target])
                flood(growth, target, IS_REACHED);
        }
    }
}

static uint32_t exempting_root(const struct growth *growth, uint32_t node)
{
    return graph_site(growth->graph, growth->graph->nodes[node].site)->exempting_root;
}

static void put_unowned(struct growth *growth, uint32_t node, uint32_t lost_field)
{
    uint32_t root = exempting_root(growth, node);
    growth_put(growth, root ? growth_root_field(growth, root) : lost_field, node, 0);
}

static void put_sources(struct growth *growth, uint32_t lost_field)
{
    g_autoptr(GArray) sources = find_sources(growth);
    for (unsigned i = 0; i < sources->len; i++) {
        uint32_t node = (uint32_t)g_array_index(sources, uint64_t, i);
        enum claim best = growth->claims->best[node];
        if (!(growth->flags[node] & IS_SOURCE))
            continue;
        const struct field *own = best < CLAIM_STRONG ? own_smart_pointer(growth, node) : NULL;
        bool is_cycle =
            own || (best == CLAIM_STRONG && !typing_of(growth->tree->typing, node)->is_storage);
        if (is_cycle && !exempting_root(growth, node))
            put_cycle(growth, node, own);
        else if (exempting_root(growth, node) ||
                 (best != CLAIM_WEAK && !(growth->flags[node] & IS_REACHED)))
            put_unowned(growth, node, lost_field);
    }
}

void growth_follow_the_rest(struct growth *growth)
{
    uint32_t count = growth->graph->count, lost_field = tree_root(growth->tree, ROOT_LOST, NULL);
    mark_reached(growth);
    put_sources(growth, lost_field);
    growth_resume(growth, DELAY_STALE);
    for (uint32_t node = 0; node < count; node++)
        growth->flags[node] |= growth->flags[node] & IS_REACHED ? IS_SOURCE : 0;
    growth->resumed[DELAY_ONLOOKER] = growth->resumed[DELAY_STALE] = 0;
    growth_resume(growth, DELAY_STALE);
    for (int is_last = false; is_last <= true && growth->queued < count; is_last++) {
        for (uint32_t node = 0; node < count; node++) {
            if (growth->tree->group_of[node] || !(is_last || growth->flags[node] & IS_SOURCE))
                continue;
            put_unowned(growth, node, lost_field);
            growth_resume(growth, DELAY_STALE);
        }
    }
}
