/* The state that the files of this folder share. */
#ifndef COLLECTOR_OWNERSHIP_MODEL_H
#define COLLECTOR_OWNERSHIP_MODEL_H

#include "objects/model.h"
#include "ownership/ownership.h"
#include "probes/origins.h"

/* What is known of one node. It is a part of what leads to it without passing another object. */
struct part {
    uint32_t owner; /* 1 + the node of the first object that led here, or 0; may be itself */
    bool is_object;
    bool is_shared; /* a root or a second object leads here too, or an object is lost in it */
    bool is_known;  /* more than objects and their own parts point at it */
    bool is_older;  /* than its owner, by their sites, or reached through such a block */
};

/* A probed object that is alive at the end. */
struct survivor {
    struct probed_object *object;
    struct origin origin;
    const struct node *block; /* the heap block that it lies in, or NULL */
    bool is_kept;
    bool is_in_use; /* by a thread that is still running; then it is kept too */
    bool has_pile;  /* the library keeps it, but not with all these references */

    GPtrArray *targets;      /* the survivors that it points to, once for each pointer */
    uint32_t pointers;       /* to it, from other survivors */
    uint32_t own_pointers;   /* to it, from its own parts */
    uint32_t held_by_leaks;  /* of a leak's references, those that other leaks account for */
    struct survivor *holder; /* NULL for one that is a leak of its own */
    struct survivor *leak;   /* the first of its chain of holders, or itself */
    GPtrArray *blocks;       /* struct node: its own, and its parts */
    uint32_t handed_over;    /* references that were given a holder */
    bool is_reached;
};

struct ownership {
    struct objects *objects;
    struct probed *probed; /* or NULL */
    GArray *survivors;
    GHashTable *by_value, *by_block; /* the survivors that are counted */

    /* These are NULL without a scan. */
    const struct reach *reach;
    const struct graph *graph;
    struct part *parts;        /* for each node */
    struct object **occupants; /* for each node: an object in it, or NULL */

    uint32_t stored_pointers;
};

/* The steps, in their order. */
void siblings_adopt(struct probed *probed, const struct reach *reach);
void parts_find(struct ownership *ownership);
void libraries_find_kept(struct ownership *ownership);
void pointers_follow(struct ownership *ownership);
void pools_follow(struct ownership *ownership);
void counts_find_holders(struct ownership *ownership);
void libraries_excuse_unsure(struct ownership *ownership);
void verdicts_announce(struct ownership *ownership);

/* Sets `pointers` of each survivor to those from anywhere in the heap or the program's pools. */
void pointers_count_all(struct ownership *ownership);
void pointers_add(struct survivor *from, struct survivor *to);

#define EACH_SURVIVOR(each, ownership)                                                         \
    for (struct survivor * (each) = (struct survivor *)(ownership)->survivors->data,           \
                           *each##_end = (each) ? (each) + (ownership)->survivors->len : NULL; \
         (each) != each##_end; (each)++)

static inline struct survivor *survivor_named(const struct ownership *ownership, uint64_t value)
{
    return g_hash_table_lookup(ownership->by_value, (void *)value);
}

static inline bool survivor_is_counted(const struct ownership *ownership,
                                       const struct survivor *survivor)
{
    return type_of(ownership->probed, survivor->object)->model == MODEL_COUNTED;
}

/* The path of the module whose variable keeps a block, or NULL. */
static inline const char *root_module(const struct ownership *ownership, uint32_t node)
{
    return graph_root(ownership->graph, ownership->reach->root[node])->module;
}

#endif
