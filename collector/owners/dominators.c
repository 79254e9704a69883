/*
 * Finds what each branch retains. A branch dominates a block if every chain of keeping pointers
 * from a root to it goes through that branch. Unlike dominators among single blocks, this also
 * counts a texture that ten entities of one vector share as that vector's.
 *
 * Only the branches above a block's own group can dominate it, so a word with a bit for each level
 * holds them all. Bits start set, and are cleared along the pointers until nothing changes.
 */
#include "owners/tree.h"

/* Together, since each pointer needs both of its target. */
struct __attribute__((packed)) standing {
    uint64_t levels;
    uint32_t group : 31, is_queued : 1;
};

struct weighing {
    struct tree *tree;
    const struct claims *claims;
    struct standing *nodes;
    uint32_t *ring, head, length;
};

struct like_blocks {
    uint64_t key, levels, bytes;
    uint32_t group;
};

static uint64_t levels_to(unsigned depth)
{
    return (UINT64_C(2) << depth) - 1;
}

static uint64_t common_levels(const struct tree *tree, uint32_t a, uint32_t b)
{
    /* A parent has the lower index. */
    while (a != b)
        *(a > b ? &a : &b) = tree_branch(tree, MAX(a, b))->parent;
    return levels_to(tree_branch(tree, a)->depth);
}

static uint32_t *in_ring(const struct weighing *weighing, uint32_t distance)
{
    uint32_t count = weighing->tree->typing->graph->count, at = weighing->head + distance;
    return &weighing->ring[at < count ? at : at - count];
}

static void narrow(struct weighing *weighing, uint32_t index, uint64_t levels)
{
    struct standing *node = &weighing->nodes[index];
    levels |= UINT64_C(1) << tree_branch(weighing->tree, node->group)->depth;
    if (!(node->levels & ~levels))
        return;
    node->levels &= levels;
    if (!node->is_queued)
        *in_ring(weighing, weighing->length++) = index;
    node->is_queued = true;
}

static void follow(struct weighing *weighing, uint32_t index)
{
    const struct graph *graph = weighing->tree->typing->graph;
    struct standing node = weighing->nodes[index];
    weighing->nodes[index].is_queued = false;
    for (uint32_t edge = graph->first_edge[index]; edge < graph->first_edge[index + 1]; edge++) {
        struct claimed claimed = weighing->claims->of_edge[edge];
        if (!claimed.keeps)
            continue;
        uint32_t target = graph->edges[edge].target;
        uint64_t common = common_levels(weighing->tree, node.group, weighing->nodes[target].group);
        narrow(weighing, target, (node.levels & common) | (claimed.is_own ? ~common : 0));
    }
}

/* Each step needs what the one before fetched, so they are asked for at falling distances. */
static inline __attribute__((always_inline)) void look_ahead(const struct weighing *weighing)
{
    enum { STEP = 6 };
    const struct graph *graph = weighing->tree->typing->graph;
    if (weighing->length <= 3 * STEP)
        return;
    __builtin_prefetch(&graph->first_edge[*in_ring(weighing, 3 * STEP)]);
    __builtin_prefetch(&weighing->nodes[*in_ring(weighing, 3 * STEP)]);
    uint32_t edge = graph->first_edge[*in_ring(weighing, 2 * STEP)],
             node = *in_ring(weighing, STEP);
    __builtin_prefetch(&graph->edges[edge]);
    __builtin_prefetch(&weighing->claims->of_edge[edge]);
    for (edge = graph->first_edge[node];
         edge < MIN(graph->first_edge[node + 1], graph->first_edge[node] + STEP); edge++)
        __builtin_prefetch(&weighing->nodes[graph->edges[edge].target]);
}

static void narrow_by_roots(struct weighing *weighing)
{
    const struct typing *typing = weighing->tree->typing;
    for (unsigned i = 0; i < typing->entries->len; i++) {
        struct claimed claimed = weighing->claims->of_entry[i];
        uint32_t target = g_array_index(typing->entries, struct entry, i).target;
        if (claimed.keeps && !claimed.is_own)
            narrow(weighing, target,
                   common_levels(weighing->tree, weighing->tree->entry_holders[i],
                                 weighing->tree->group_of[target]));
    }
}

static void add_up(struct weighing *weighing)
{
    struct tree *tree = weighing->tree;
    const struct graph *graph = tree->typing->graph;
    struct map sums = MAP_OF(struct like_blocks);
    for (uint32_t node = 0; node < graph->count; node++) {
        uint32_t group = tree->group_of[node];
        struct like_blocks *sum =
            map_insert(&sums, key_of_two(weighing->nodes[node].levels, group));
        *sum = (struct like_blocks){sum->key, weighing->nodes[node].levels,
                                    sum->bytes + graph->nodes[node].bytes, group};
    }
    MAP_EACH (struct like_blocks, sum, &sums)
        for (struct branch *branch = tree_branch(tree, sum->group); branch->depth;
             branch = tree_branch(tree, branch->parent))
            branch->retained_bytes += sum->levels >> branch->depth & 1 ? sum->bytes : 0;
    map_clear(&sums);
}

void tree_weigh(struct tree *tree, const struct claims *claims)
{
    uint32_t count = tree->typing->graph->count;
    g_autofree struct standing *nodes = g_new(struct standing, count);
    g_autofree uint32_t *ring = g_new(uint32_t, count);
    ask_for_huge_pages(nodes, count * sizeof *nodes);
    for (uint32_t node = 0; node < count; node++) {
        uint32_t group = tree->group_of[ring[node] = node];
        nodes[node] = (struct standing){levels_to(tree_branch(tree, group)->depth), group, true};
    }
    struct weighing weighing = {tree, claims, nodes, ring, 0, count};
    narrow_by_roots(&weighing);
    while (weighing.length) {
        look_ahead(&weighing);
        uint32_t node = ring[weighing.head];
        weighing.head = weighing.head + 1 == count ? 0 : weighing.head + 1;
        weighing.length--;
        follow(&weighing, node);
    }
    add_up(&weighing);
}
