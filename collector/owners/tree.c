/*
 * Gives each block to one owner: along the best claims first, breadth first, and from the most
 * telling roots first. So a weak pointer or a stale word is named only where nothing else is left.
 */
#include "owners/growth.h"

uint32_t growth_root_field(struct growth *growth, uint32_t number)
{
    const struct root *root = graph_root(growth->graph, number);
    uint32_t *field = &growth->root_fields[number];
    return *field = *field ?: tree_root(growth->tree, root->kind, root->name);
}

struct way growth_way(struct growth *growth, struct reference reference)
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

void growth_put(struct growth *growth, uint32_t field, uint32_t node, uint8_t likes)
{
    tree_put(growth->tree, field, node, likes);
    growth->queue[growth->queued++] = node;
}

static void take(struct growth *growth, struct reference reference)
{
    struct way way = growth_way(growth, reference);
    uint8_t likes = 0;
    uint32_t field = way.holder
                         ? tree_field_for(growth->tree, way, &likes)
                         : growth_root_field(growth, entry_at(growth, reference.index)->root);
    struct claimed *claimed = claimed_by(growth, reference);
    claimed->keeps = claimed->is_own = true;
    growth_put(growth, field, way.target, likes);
}

static void offer(struct growth *growth, struct reference reference)
{
    uint32_t target = target_of(growth, reference);
    if (growth->tree->group_of[target])
        return;
    struct claimed claimed = *claimed_by(growth, reference);
    enum claim best = growth->claims->best[target];
    if (claimed.claim >= best && best >= CLAIM_INTERIOR) {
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

/* Each step needs what the one before fetched, so they are asked for at falling distances. */
static inline __attribute__((always_inline)) void look_ahead(const struct growth *growth)
{
    enum { STEP = 6 };
    const struct graph *graph = growth->graph;
    const uint32_t *next = growth->queue + growth->followed;
    if (growth->followed + 3 * STEP >= growth->queued)
        return;
    __builtin_prefetch(&graph->first_edge[next[3 * STEP]]);
    uint32_t edge = graph->first_edge[next[2 * STEP]];
    __builtin_prefetch(&graph->edges[edge]);
    __builtin_prefetch(&growth->claims->of_edge[edge]);
    uint32_t first = graph->first_edge[next[STEP]];
    for (edge = first; edge < MIN(graph->first_edge[next[STEP] + 1], first + STEP); edge++)
        prefetch_target(growth, edge);
}

static void follow(struct growth *growth)
{
    const struct graph *graph = growth->graph;
    while (growth->followed < growth->queued) {
        look_ahead(growth);
        uint32_t node = growth->queue[growth->followed++];
        for (uint32_t edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
            offer(growth, (struct reference){node, edge});
    }
}

void growth_resume(struct growth *growth, enum delay last)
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

static bool is_global(const struct growth *growth, uint32_t index)
{
    const struct entry *entry =
        index < growth->tree->typing->entries->len ? entry_at(growth, index) : NULL;
    return entry && entry->variable != NO_VARIABLE && !is_local(growth, entry);
}

/* They start together. One may point into its block, which is still more than an argument says. */
static uint32_t follow_globals(struct growth *growth)
{
    uint32_t count = 0;
    while (is_global(growth, count))
        offer(growth, (struct reference){NO_NODE, count++});
    follow(growth);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t target = entry_at(growth, i)->target;
        if (!growth->tree->group_of[target] &&
            growth->claims->of_entry[i].claim == CLAIM_INTERIOR &&
            growth->claims->best[target] < CLAIM_STRONG)
            take(growth, (struct reference){NO_NODE, i});
    }
    follow(growth);
    return count;
}

/* After the globals, each local in turn takes all it can, those of main first. */
static void follow_roots(struct growth *growth)
{
    const struct entry *previous = NULL;
    for (uint32_t i = follow_globals(growth); i < growth->tree->typing->entries->len; i++) {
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
    growth_resume(growth, DELAY_FAINT);
    for (uint32_t i = 0; i < growth->queued; i++)
        growth->flags[growth->queue[i]] |= IS_ROOTED;
}

static void count_spare_bytes(struct tree *tree, const struct claims *claims)
{
    MAP_EACH (struct used_part, part, &claims->used_parts) {
        uint64_t bytes = tree->typing->graph->nodes[part->key - 1].bytes;
        if (part->until < MIN(bytes, UINT32_MAX))
            tree_branch(tree, tree->group_of[part->key - 1])->spare_bytes += bytes - part->until;
    }
}

void tree_grow(struct tree *tree, struct claims *claims)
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
                            queue,
                            .flags = flags,
                            .variable_groups = variable_groups,
                            .root_fields = root_fields};
    for (enum delay delay = 0; delay < DELAYS; delay++)
        growth.delayed[delay] = g_array_new(FALSE, FALSE, sizeof(struct reference));
    follow_roots(&growth);
    growth_follow_the_rest(&growth);
    for (enum delay delay = 0; delay < DELAYS; delay++)
        g_array_unref(growth.delayed[delay]);
    growth_find_shares(&growth);
    count_spare_bytes(tree, claims);
}
