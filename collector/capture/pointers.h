/* The pointers that a test of aligned words would miss. */
#ifndef COLLECTOR_CAPTURE_POINTERS_H
#define COLLECTOR_CAPTURE_POINTERS_H

#include "graph/graph.h"

/*
 * `new T[0]` gives a block that holds only its length, and a pointer just past it. This gives the
 * block of such a size that ends at `word`, or NO_NODE; its `ends_in_zero` then decides. `found` is
 * what graph_find gave.
 */
uint32_t find_empty_array(const struct graph *graph, uint64_t word, uint32_t found);

/*
 * Finds the next pointer to a block's start that is not aligned, as in a packed struct, from the
 * offset `*at` on. It leaves `*at` after the pointer's first byte. NO_NODE if there is no more.
 */
uint32_t find_packed_pointer(const struct graph *graph, const void *memory, size_t bytes,
                             size_t *at);

#endif
