/*
 * Gives each block to one owner: along the best claims first, breadth first, and from the most
 * telling roots first. So a weak pointer or a stale word is named only where nothing else is left.
 */
#include "owners/tree.h"

#include <stdlib.h>

enum { MOST_SHARES = 1 << 18 };

/* Pointers that are followed only when the better ones are spent, in this order. */
enum delay { DELAY_OUTRANKED, DELAY_FAINT, DELAY_ONLOOKER, DELAY_STALE, DELAYS };

/* An edge of a block, or with NO_NODE an entry. */
struct reference {
    uint32_t from, index;
};

enum { IS_SEEN = 1, IS_COVERED = 2, IS_SOURCE = 4, STARTS_CYCLE = 8 };

struct growth {
    struct tree *tree;
    const struct graph *graph;
    struct claims *claims;
    const struct reach *reach;
    uint32_t *queue, queued, followed;
    uint8_t *flags; /* for each node */
    GArray *delayed[DELAYS];
    unsigned resumed[DELAYS];
    uint32_t *variable_groups, *root_fields; /* TOP until they are needed */
};

static const struct entry *entry_at(const struct growth *growth, uint32_t index)
{
    return &g_array_index(growth->tree->typing->entries, struct entry, index);
}

static struct claimed *claimed_by(const struct growth *growth, struct reference reference)
{
    return &(reference.from == NO_NODE ? growth->claims->of_entry
                                       : growth->claims->of_edge)[reference.index];
}

static uint32_t target_of(const struct growth *growth, struct reference reference)
{
    return reference.from == NO_NODE ? entry_at(growth, reference.index)->target
                                     : growth->graph->edges[reference.index].target;
}

static uint32_t root_field(struct growth *growth, uint32_t number)
{
    const struct root *root = graph_root(growth->graph, number);
    uint32_t *field = &growth->root_fields[number];
    return *field = *field ?: tree_root(growth->tree, root->kind, root->name);
}

/* Its holder is TOP for a root without a variable. */
static struct way way_of(struct growth *growth, struct reference reference)
{
    struct tree *tree = growth->tree;
    struct claimed claimed = *claimed_by(growth, reference);
    struct way way = {TOP, reference.from, claimed_field(growth->claims, claimed), claimed.claim,
                      target_of(growth, reference)};
    uint32_t variable =
        reference.from == NO_NODE ? entry_at(growth, reference.index)->variable : NO_VARIABLE;
    if (reference.from != NO_NODE) {
        way.holder = tree->group_of[reference.from];
    } else if (variable != NO_VARIABLE) {
        uint32_t *group = &growth->variable_groups[variable];
        way.holder = *group = *group
                                  ?: tree_variable(tree, &g_array_index(tree->typing->variables,
                                                                        struct variable, variable));
    }
    return way;
}

static void put(struct growth *growth, uint32_t field, uint32_t node, uint8_t likes)
{
    tree_put(growth->tree, field, node, likes);
    growth->queue[growth->queued++] = node;
}

static void take(struct growth *growth, struct reference reference)
{
    struct way way = way_of(growth, reference);
    uint8_t likes = 0;
    uint32_t field = way.holder ? tree_field_for(growth->tree, way, &likes)
                                : root_field(growth, entry_at(growth, reference.index)->root);
    struct claimed *claimed = claimed_by(growth, reference);
    claimed->keeps = claimed->is_own = true;
    put(growth, field, way.target, likes);
}

static void offer(struct growth *growth, struct reference reference)
{
    uint32_t target = target_of(growth, reference);
    if (growth->tree->group_of[target])
        return;
    struct claimed claimed = *claimed_by(growth, reference);
    enum claim best = growth->claims->best[target];
    if (claimed.claim == best && best >= CLAIM_INTERIOR) {
        take(growth, reference);
        return;
    }
    /* Beside a smart pointer a raw one only looks on, while an unknown word may be another. */
    bool looks_on =
        claimed.claim == CLAIM_WEAK ||
        (best == CLAIM_STRONG && claimed_field(growth->claims, claimed)->role >= FIELD_BYTES &&
         claimed_field(growth->claims, claimed)->role != FIELD_WORD);
    enum delay delay = claimed.claim == CLAIM_STALE   ? DELAY_STALE
                       : looks_on                     ? DELAY_ONLOOKER
                       : claimed.claim == CLAIM_FAINT ? DELAY_FAINT
                                                      : DELAY_OUTRANKED;
    g_array_append_val(growth->delayed[delay], reference);
}

static void follow(struct growth *growth)
{
    const struct graph *graph = growth->graph;
    while (growth->followed < growth->queued) {
        uint32_t node = growth->queue[growth->followed++];
        for (uint32_t edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
            offer(growth, (struct reference){node, edge});
    }
}

/* Follows what was delayed, up to `last`. The weakest may only start what no owner leads to. */
static void resume(struct growth *growth, enum delay last)
{
    follow(growth);
    for (enum delay delay = 0; delay <= last;) {
        if (growth->resumed[delay] == growth->delayed[delay]->len) {
            delay++;
            continue;
        }
        struct reference reference =
            g_array_index(growth->delayed[delay], struct reference, growth->resumed[delay]++);
        uint32_t target = target_of(growth, reference);
        if (growth->tree->group_of[target] ||
            (delay >= DELAY_ONLOOKER && !(growth->flags[target] & IS_SOURCE)))
            continue;
        take(growth, reference);
        follow(growth);
        delay = 0;
    }
}

static bool is_local(const struct growth *growth, const struct entry *entry)
{
    return entry->variable != NO_VARIABLE &&
           g_array_index(growth->tree->typing->variables, struct variable, entry->variable)
               .function;
}

/* All globals start together. Then each local in turn takes all it can, those of main first. */
static void follow_roots(struct growth *growth)
{
    const struct entry *previous = NULL;
    for (uint32_t i = 0; i < growth->tree->typing->entries->len; i++) {
        const struct entry *entry = entry_at(growth, i);
        if (previous && (entry->variable == NO_VARIABLE
                             ? previous->variable != NO_VARIABLE ||
                                   graph_root(growth->graph, entry->root)->kind !=
                                       graph_root(growth->graph, previous->root)->kind
                             : entry->variable != previous->variable && is_local(growth, entry)))
            follow(growth);
        offer(growth, (struct reference){NO_NODE, i});
        previous = entry;
    }
    resume(growth, DELAY_FAINT);
}

/* Marks what the best claims lead to from `first`. False if it had the mark already. */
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
                claim >= CLAIM_FAINT && claim == growth->claims->best[edge->target])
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
        const struct field *field = tag.value == block->start && !block->counts_no_owner
                                        ? typing_field_in(growth->tree->typing, node,
                                                          (struct pointer){tag.address, node, 0})
                                        : NULL;
        if (field && field->role == FIELD_STRONG)
            return field;
    }
    return NULL;
}

static struct share *share_of(struct tree *tree, uint32_t field, uint32_t node)
{
    uint64_t key = (uint64_t)field << 32 | tree->group_of[node];
    return tree->shares.count < MOST_SHARES ? map_insert(&tree->shares, key)
                                            : map_find(&tree->shares, key);
}

static void put_cycle(struct growth *growth, uint32_t node, const struct field *own)
{
    struct tree *tree = growth->tree;
    put(growth, tree_root(tree, ROOT_CYCLE, NULL), node, 0);
    growth->flags[node] |= STARTS_CYCLE;
    struct share *share =
        own ? share_of(tree,
                       tree_field_of(
                           tree, (struct way){tree->group_of[node], node, own, CLAIM_STRONG, node}),
                       node)
            : NULL;
    if (share)
        *share = (struct share){share->key, share->count + 1, true, true};
}

static void put_unowned(struct growth *growth, uint32_t node, uint32_t lost_field)
{
    uint32_t root = growth->reach->root[node];
    put(growth, root ? root_field(growth, root) : lost_field, node, 0);
}

static void follow_the_rest(struct growth *growth)
{
    if (growth->queued == growth->graph->count)
        return;
    uint32_t lost = tree_root(growth->tree, ROOT_LOST, NULL);
    g_autoptr(GArray) sources = find_sources(growth);
    for (unsigned i = 0; i < sources->len; i++) {
        uint32_t node = (uint32_t)g_array_index(sources, uint64_t, i);
        enum claim best = growth->claims->best[node];
        if (!(growth->flags[node] & IS_SOURCE) || growth->tree->group_of[node])
            continue;
        const struct field *own = best < CLAIM_STRONG ? own_smart_pointer(growth, node) : NULL;
        if (own || (best == CLAIM_STRONG && !typing_of(growth->tree->typing, node)->is_storage))
            put_cycle(growth, node, own);
        else if (best != CLAIM_WEAK && !growth->reach->root[node])
            put(growth, lost, node, 0);
    }
    resume(growth, DELAY_STALE);
    for (int is_last = false; is_last <= true; is_last++) {
        for (uint32_t node = 0; node < growth->graph->count; node++) {
            if (growth->tree->group_of[node] || !(is_last || growth->flags[node] & IS_SOURCE))
                continue;
            put_unowned(growth, node, lost);
            resume(growth, DELAY_STALE);
        }
    }
}

/* Looks at a pointer that did not place its target: it is one more of the same field, or a share.
 */
static void weigh_reference(struct growth *growth, struct reference reference)
{
    struct tree *tree = growth->tree;
    struct claimed *claimed = claimed_by(growth, reference);
    if (claimed->is_own || claimed->claim == CLAIM_STALE || claimed->claim == CLAIM_FAINT)
        return;
    uint32_t target = target_of(growth, reference);
    /* A raw local is an argument or a cursor. */
    bool is_passing = reference.from == NO_NODE && claimed->claim < CLAIM_STRONG &&
                      is_local(growth, entry_at(growth, reference.index));
    claimed->keeps = claimed->claim == growth->claims->best[target] &&
                     claimed->claim > CLAIM_WEAK && !is_passing;
    enum field_role role = claimed_field(growth->claims, *claimed)->role;
    if (is_passing || (!claimed->keeps && role != FIELD_RAW && role != FIELD_WEAK))
        return;
    struct way way = way_of(growth, reference);
    if (reference.from == NO_NODE)
        tree->entry_holders[reference.index] = way.holder;
    uint8_t likes;
    uint32_t own_field = tree_branch(tree, tree->group_of[target])->parent;
    uint32_t root = way.holder ? TOP : root_field(growth, entry_at(growth, reference.index)->root);
    claimed->is_own = own_field == (root ?: tree_field_for(tree, way, &likes));
    /* A control block points at its object as well. */
    bool is_inner = way.holder && tree_branch(tree, way.holder)->is_storage &&
                    !tree_branch(tree, way.holder)->type;
    struct share *share = claimed->is_own || (is_inner && !claimed->keeps)
                              ? NULL
                              : share_of(tree, root ?: tree_field_of(tree, way), target);
    if (!share)
        return;
    share->count++;
    share->owns |= claimed->keeps;
    share->closes_cycle |= claimed->keeps && growth->flags[target] & STARTS_CYCLE;
}

/* The two words of a shared_ptr are one pointer. */
static bool repeats(const struct growth *growth, struct reference reference)
{
    struct reference before = {reference.from, reference.index - 1};
    const struct field *field = claimed_field(growth->claims, *claimed_by(growth, reference));
    const struct field *earlier = claimed_field(growth->claims, *claimed_by(growth, before));
    return field != earlier && field->role == earlier->role && field->label == earlier->label &&
           claimed_by(growth, reference)->claim == claimed_by(growth, before)->claim &&
           target_of(growth, before) == target_of(growth, reference);
}

static void find_shares(struct growth *growth)
{
    const struct graph *graph = growth->graph;
    for (uint32_t i = 0; i < growth->tree->typing->entries->len; i++)
        if (!i || entry_at(growth, i)->variable != entry_at(growth, i - 1)->variable ||
            !repeats(growth, (struct reference){NO_NODE, i}))
            weigh_reference(growth, (struct reference){NO_NODE, i});
    for (uint32_t node = 0; node < graph->count; node++)
        for (uint32_t edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
            if (edge == graph->first_edge[node] || !repeats(growth, (struct reference){node, edge}))
                weigh_reference(growth, (struct reference){node, edge});
}

void tree_grow(struct tree *tree, struct claims *claims, const struct reach *reach)
{
    const struct typing *typing = claims->typing;
    const struct graph *graph = typing->graph;
    tree_init(tree, typing);
    g_autofree uint32_t *queue = g_new(uint32_t, graph->count);
    g_autofree uint8_t *flags = g_new0(uint8_t, graph->count);
    g_autofree uint32_t *variable_groups = g_new0(uint32_t, typing->variables->len);
    g_autofree uint32_t *root_fields = g_new0(uint32_t, graph->roots->len);
    struct growth growth = {tree,
                            graph,
                            claims,
                            reach,
                            queue,
                            .flags = flags,
                            .variable_groups = variable_groups,
                            .root_fields = root_fields};
    for (enum delay delay = 0; delay < DELAYS; delay++)
        growth.delayed[delay] = g_array_new(FALSE, FALSE, sizeof(struct reference));
    follow_roots(&growth);
    follow_the_rest(&growth);
    for (enum delay delay = 0; delay < DELAYS; delay++)
        g_array_unref(growth.delayed[delay]);
    find_shares(&growth);
    tree->order = g_steal_pointer(&queue);
}
