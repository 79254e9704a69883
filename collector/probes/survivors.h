/* The probed objects that are alive at a process's exit. */
#ifndef COLLECTOR_PROBE_SURVIVORS_H
#define COLLECTOR_PROBE_SURVIVORS_H

#include "passes/ownership.h"
#include "probes/model.h"
#include "probes/origins.h"

struct survivor {
    struct probed_object *object;
    struct origin origin;
    const struct node *block; /* the heap block that it lies in, or NULL */
    const char *root_module;  /* whose variable reaches it, or NULL */
    bool is_kept;
    bool has_pile; /* the library keeps it, but not with all these references */

    GPtrArray *targets;      /* the survivors that it points to, once for each pointer */
    uint32_t pointers;       /* to it, from other survivors */
    struct survivor *holder; /* NULL for one that is a leak of its own */
    struct survivor *leak;   /* the first of its chain of holders, or itself */
    GPtrArray *blocks;       /* struct node: its own, and its parts */
    uint32_t handed_over;    /* references that were given a holder */
    bool is_reached;
};

struct survivors {
    struct probed *probed;
    const struct ownership *ownership; /* may be NULL */
    GArray *all;                       /* struct survivor */
    GHashTable *by_value;              /* the counted ones */
};

static inline struct survivor *survivor_at(const struct survivors *survivors, unsigned index)
{
    return &g_array_index(survivors->all, struct survivor, index);
}

static inline struct survivor *survivor_named(const struct survivors *survivors, uint64_t value)
{
    return g_hash_table_lookup(survivors->by_value, (void *)value);
}

/* Sets the holder of each survivor whose references other survivors account for. */
void survivors_find_holders(struct survivors *survivors);

void survivors_announce(struct survivors *survivors);

#endif
