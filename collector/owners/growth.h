/* What the steps of tree_grow share. */
#ifndef COLLECTOR_OWNERS_GROWTH_H
#define COLLECTOR_OWNERS_GROWTH_H

#include "owners/tree.h"

/* Pointers that are followed only when the better ones are spent, in this order. */
enum delay { DELAY_OUTRANKED, DELAY_FAINT, DELAY_ONLOOKER, DELAY_STALE, DELAYS };

/* An edge of a block, or with NO_NODE an entry. */
struct reference {
    uint32_t from, index;
};

enum {
    IS_SEEN = 1,
    IS_COVERED = 2,
    IS_SOURCE = 4,
    STARTS_CYCLE = 8,
    IS_ROOTED = 16,
    IS_REACHED = 32
};

struct growth {
    struct tree *tree;
    const struct graph *graph;
    struct claims *claims;
    uint32_t *queue, queued, followed;
    uint8_t *flags; /* for each node */
    GArray *delayed[DELAYS];
    unsigned resumed[DELAYS];
    uint32_t *variable_groups, *root_fields; /* TOP until they are needed */
};

static inline const struct entry *entry_at(const struct growth *growth, uint32_t index)
{
    return &g_array_index(growth->tree->typing->entries, struct entry, index);
}

static inline struct claimed *claimed_by(const struct growth *growth, struct reference reference)
{
    return &(reference.from == NO_NODE ? growth->claims->of_entry
                                       : growth->claims->of_edge)[reference.index];
}

static inline uint32_t target_of(const struct growth *growth, struct reference reference)
{
    return reference.from == NO_NODE ? entry_at(growth, reference.index)->target
                                     : growth->graph->edges[reference.index].target;
}

static inline __attribute__((always_inline)) void prefetch_target(const struct growth *growth,
                                                                  uint32_t edge)
{
    uint32_t target = growth->graph->edges[edge].target;
    __builtin_prefetch(&growth->tree->group_of[target]);
    __builtin_prefetch(&growth->claims->best[target]);
    typing_prefetch(growth->tree->typing, target);
}

static inline bool is_local(const struct growth *growth, const struct entry *entry)
{
    return entry->variable != NO_VARIABLE &&
           g_array_index(growth->tree->typing->variables, struct variable, entry->variable)
               .function;
}

uint32_t growth_root_field(struct growth *growth, uint32_t number);

/* Its holder is TOP for a root without a variable. */
struct way growth_way(struct growth *growth, struct reference reference);

void growth_put(struct growth *growth, uint32_t field, uint32_t node, uint8_t likes);

/* Follows what was delayed, up to `last`. The weakest may only start what no owner leads to. */
void growth_resume(struct growth *growth, enum delay last);

/* What no owner leads to: cycles and lost blocks, and then what only an onlooker keeps. */
void growth_follow_the_rest(struct growth *growth);

void growth_find_shares(struct growth *growth);

/* The share of a field in a node's group; NULL if there are too many. */
struct share *tree_share(struct tree *tree, uint32_t field, uint32_t node);

#endif
