/*
 * Which tracked object each heap block belongs to, for annotated and probed objects alike. A block
 * is a part of the object that leads to it without passing another object, as the buffer of its
 * vector and the nodes of its map are. A pointer that lies in a part is then that object's.
 */
#ifndef COLLECTOR_PASSES_OWNERSHIP_H
#define COLLECTOR_PASSES_OWNERSHIP_H

#include "objects/objects.h"
#include "passes/passes.h"

struct part {
    uint32_t
        owner; /* 1 + the node of the first object that led here, or 0; an object owns itself */
    bool is_object;
    bool is_shared; /* a root or a second object leads here too, or an object is lost in it */
    bool is_known;  /* more than objects and their own parts point at it */
    bool is_older;  /* than its owner, by their sites, or reached through such a block */
};

struct ownership {
    const struct graph *graph;
    const struct reach *reach;
    struct part *parts; /* for each node */
    uint64_t *names;    /* for each node: that of an object in it, or 0 */
};

/* NULL if the process has no objects. */
struct ownership *ownership_find(const struct reach *reach, const struct objects *objects);
void ownership_free(struct ownership *ownership);

/* Gives the holders and uncounted objects in each part that is not shared to its owner. */
void ownership_apply(const struct ownership *ownership, struct objects *objects);

/* The path of the module whose variable keeps a block, or NULL. */
static inline const char *ownership_root_module(const struct ownership *ownership, uint32_t node)
{
    return graph_root(ownership->graph, ownership->reach->root[node])->module;
}

#endif
