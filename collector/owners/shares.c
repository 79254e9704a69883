/* Goes over the pointers that placed no block, for further owners and for onlookers. */
#include "owners/growth.h"

enum { MOST_SHARES = 1 << 18 };

struct share *tree_share(struct tree *tree, uint32_t field, uint32_t node)
{
    uint64_t key = (uint64_t)field << 32 | tree->group_of[node];
    return tree->shares.count < MOST_SHARES ? map_insert(&tree->shares, key)
                                            : map_find(&tree->shares, key);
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
    /* A raw local is an argument or a cursor, and a lost block keeps nothing from being freed. */
    bool is_passing = claimed->claim < CLAIM_STRONG &&
                      (reference.from == NO_NODE
                           ? is_local(growth, entry_at(growth, reference.index))
                           : growth->flags[target] & ~growth->flags[reference.from] & IS_ROOTED);
    claimed->keeps = claimed->claim == growth->claims->best[target] &&
                     claimed->claim > CLAIM_WEAK && !is_passing;
    enum field_role role = claimed_field(growth->claims, *claimed)->role;
    if (is_passing || (!claimed->keeps && role != FIELD_RAW && role != FIELD_WEAK))
        return;
    struct way way = growth_way(growth, reference);
    if (reference.from == NO_NODE)
        tree->entry_holders[reference.index] = way.holder;
    uint8_t likes;
    uint32_t own_field = tree_branch(tree, tree->group_of[target])->parent;
    uint32_t root =
        way.holder ? TOP : growth_root_field(growth, entry_at(growth, reference.index)->root);
    claimed->is_own = own_field == (root ?: tree_field_for(tree, way, &likes));
    /* A control block points at its object as well. */
    bool is_inner = way.holder && tree_branch(tree, way.holder)->is_storage &&
                    !tree_branch(tree, way.holder)->type;
    struct share *share = claimed->is_own || (is_inner && !claimed->keeps)
                              ? NULL
                              : tree_share(tree, root ?: tree_field_of(tree, way), target);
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

void growth_find_shares(struct growth *growth)
{
    const struct graph *graph = growth->graph;
    for (uint32_t i = 0; i < growth->tree->typing->entries->len; i++)
        if (!i || entry_at(growth, i)->variable != entry_at(growth, i - 1)->variable ||
            !repeats(growth, (struct reference){NO_NODE, i}))
            weigh_reference(growth, (struct reference){NO_NODE, i});
    for (uint32_t node = 0; node < graph->count; node++) {
        for (uint32_t edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
            uint32_t later = graph_edge_ahead(graph, edge);
            if (!growth->claims->of_edge[later].is_own) {
                prefetch_target(growth, later);
                __builtin_prefetch(&growth->flags[graph->edges[later].target]);
            }
            struct reference reference = {node, edge};
            if (!claimed_by(growth, reference)->is_own &&
                (edge == graph->first_edge[node] || !repeats(growth, reference)))
                weigh_reference(growth, reference);
        }
    }
}
