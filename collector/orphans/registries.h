/*
 * A registry is a two-way list in which a runtime keeps all of its objects, as garbage collectors
 * do. It keeps every one reachable, and owns none.
 */
#ifndef COLLECTOR_ORPHANS_REGISTRIES_H
#define COLLECTOR_ORPHANS_REGISTRIES_H

#include "capture/memory.h"
#include "graph/graph.h"

enum { NO_LINKS = UINT8_MAX, LINKS_BYTES = 16 };

/* For each node, the offset of its links in a registry, or NO_LINKS. NULL if there is none. */
uint8_t *registries_find(const struct graph *graph, struct memory *memory);

/* It has a count and a type, and so has that type, up to one that is its own: as in CPython. */
bool registries_is_object(struct memory *memory, uint64_t address);

/* The graph without pointers to those links. It shares the nodes, so free it before `graph`. */
struct graph *registries_leave_out(const struct graph *graph, const uint8_t *links);
void registries_free_graph(struct graph *graph);

#endif
