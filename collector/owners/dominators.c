/*
 * Finds what each branch retains. A branch dominates a block if every chain of keeping pointers
 * from a root to it goes through that branch. Unlike dominators among single blocks, this also
 * counts a texture that ten entities of one vector share as that vector's.
 *
 * Only the branches above a block's own group can dominate it, so a word with a bit for each level
 * holds them all. Bits start set, and are cleared along the pointers until nothing changes.
 */
#include "owners/tree.h"

struct weighing {
    struct tree *tree;
    const struct claims *claims;
    uint64_t *levels; /* for each node */
    bool *is_queued;
    uint32_t head, length; /* of the ring in tree->order */
    struct {
        uint32_t a, b;
        uint64_t levels;
    } latest;
};

struct like_blocks {
    uint64_t key, levels, bytes;
    uint32_t group;
};

static uint64_t levels_to(unsigned depth)
{
    return (UINT64_C(2) << depth) - 1;
}

static uint64_t common_levels(struct weighing *weighing, uint32_t a, uint32_t b)
{
    if (weighing->latest.a == a && weighing->latest.b == b)
        return weighing->latest.levels;
    const struct tree *tree = weighing->tree;
    weighing->latest.a = a;
    weighing->latest.b = b;
    /* A parent has the lower index. */
    while (a != b)
        *(a > b ? &a : &b) = tree_branch(tree, MAX(a, b))->parent;
    return weighing->latest.levels = levels_to(tree_branch(tree, a)->depth);
}

static void narrow(struct weighing *weighing, uint32_t node, uint64_t levels)
{
    struct tree *tree = weighing->tree;
    levels |= UINT64_C(1) << tree_branch(tree, tree->group_of[node])->depth;
    if (!(weighing->levels[node] & ~levels))
        return;
    weighing->levels[node] &= levels;
    if (!weighing->is_queued[node])
        tree->order[((uint64_t)weighing->head + weighing->length++) % tree->typing->graph->count] =
            node;
    weighing->is_queued[node] = true;
}

static void follow(struct weighing *weighing, uint32_t node)
{
    const struct tree *tree = weighing->tree;
    const struct graph *graph = tree->typing->graph;
    GRAPH_EACH_EDGE (edge, graph, node) {
        struct claimed claimed = weighing->claims->of_edge[edge - graph->edges];
        if (!claimed.keeps)
            continue;
        uint64_t common =
            common_levels(weighing, tree->group_of[node], tree->group_of[edge->target]);
        narrow(weighing, edge->target,
               (weighing->levels[node] & common) | (claimed.is_own ? ~common : 0));
    }
}

static void narrow_by_roots(struct weighing *weighing)
{
    const struct typing *typing = weighing->tree->typing;
    for (unsigned i = 0; i < typing->entries->len; i++) {
        struct claimed claimed = weighing->claims->of_entry[i];
        uint32_t target = g_array_index(typing->entries, struct entry, i).target;
        if (claimed.keeps && !claimed.is_own)
            narrow(weighing, target,
                   common_levels(weighing, weighing->tree->entry_holders[i],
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
        struct like_blocks *sum = map_insert(&sums, key_of_two(weighing->levels[node], group));
        *sum = (struct like_blocks){sum->key, weighing->levels[node],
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
    g_autofree uint64_t *levels = g_new(uint64_t, count);
    g_autofree bool *is_queued = g_new(bool, count);
    ask_for_huge_pages(levels, count * sizeof *levels);
    for (uint32_t node = 0; node < count; node++) {
        levels[node] = levels_to(tree_branch(tree, tree->group_of[node])->depth);
        is_queued[node] = true;
    }
    struct weighing weighing = {tree, claims, levels, is_queued, 0, count, {TOP, TOP, 1}};
    narrow_by_roots(&weighing);
    while (weighing.length) {
        uint32_t node = tree->order[weighing.head];
        weighing.head = weighing.head + 1 == count ? 0 : weighing.head + 1;
        weighing.length--;
        is_queued[node] = false;
        follow(&weighing, node);
    }
    add_up(&weighing);
}
