/*
 * The questions that are asked of a heap snapshot. A pass reads only the graph and earlier passes,
 * so it may run on any thread. Storing its answer is for the main thread.
 */
#ifndef COLLECTOR_PASSES_H
#define COLLECTOR_PASSES_H

#include "base/map.h"
#include "graph/graph.h"
#include "state/run.h"

/* Which root keeps each block. */
struct reach {
    const struct graph *graph;
    uint32_t *root; /* for each node: the first that reaches it, or 0 if it is lost */
    bool *is_entry; /* for each node: that root points straight at it */
    uint32_t lost_count;
    struct map holdings; /* how much of each site each root keeps */
};

void reach_find(struct reach *reach, const struct graph *graph);
void reach_clear(struct reach *reach);

/* The process's own blocks that only roots of this kind keep. */
uint64_t reach_count_kept_by(const struct reach *reach, enum root_kind kind);

/* As stack_id. */
GArray *reach_lost_stacks(const struct reach *reach);

/* For each site, the root that keeps the most of it and the path from there. */
void reach_store(const struct reach *reach, struct run *run, int64_t scan);

/* The lost blocks, under the sites of those from which all the others hang. Clear it as a map. */
struct map losses_find(const struct reach *reach);
void losses_store(const struct map *losses, const struct graph *graph, struct run *run,
                  int64_t scan);

/* Finds and stores the same for a graph of pool blocks and mappings. */
void strays_store(const struct graph *extents, struct run *run, int64_t scan);

#endif
