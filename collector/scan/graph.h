/* The live heap blocks of a process in order of address, and the pointers between them. */
#ifndef COLLECTOR_SCAN_GRAPH_H
#define COLLECTOR_SCAN_GRAPH_H

#include "scan/memory.h"

#define NO_NODE UINT32_MAX

enum { NODE_BYTES_BITS = 39, NODE_SITE_BITS = 24, GRAPH_PREFETCH_WORDS = 256 };
enum { REGION_BITS = 14, REGION_SHIFT = 20 };

struct node {
    uint64_t start;
    uint64_t bytes : NODE_BYTES_BITS;
    uint64_t ends_in_zero : 1;
    uint64_t site : NODE_SITE_BITS; /* an index into the scan's sites */
    uint32_t first_edge;            /* its edges end where those of the next node begin */
    uint32_t root;                  /* that reaches it, or 0 */
};

struct graph {
    struct node *nodes; /* one more than `count` */
    uint32_t count;
    uint32_t *edges;
    size_t edge_count, edge_room;

    bool has_region[1 << REGION_BITS]; /* by region_of; most words that are no pointer stop here */
    bool has_low_blocks;               /* whose addresses take fewer than six bytes */
    GArray *clusters;
    uint32_t *buckets;
};

/* Makes room for nodes. The caller appends them, in any order, and then calls graph_index. */
void graph_init(struct graph *graph, size_t most_nodes);
void graph_index(struct graph *graph);
void graph_clear(struct graph *graph);

/* The block that a word points into, or NO_NODE. */
uint32_t graph_find(const struct graph *graph, uint64_t word);

/*
 * `new T[0]` gives a block that holds only its length, and a pointer just past it. This gives the
 * block of such a size that ends at `word`, or NO_NODE; its `ends_in_zero` then decides. `found` is
 * what graph_find gave.
 */
uint32_t graph_find_empty_array(const struct graph *graph, uint64_t word, uint32_t found);

/*
 * Finds the next pointer to a block's start that is not aligned, as in a packed struct, from the
 * offset `*at` on. It leaves `*at` after the pointer's first byte. NO_NODE if there is no more.
 */
uint32_t graph_next_packed(const struct graph *graph, const void *memory, size_t bytes, size_t *at);

/* Lets the cache misses of graph_find for up to GRAPH_PREFETCH_WORDS words overlap. */
void graph_prefetch(const struct graph *graph, const uint64_t *words, size_t count);

/* The first block that ends after `address`, or the count. */
uint32_t graph_first_after(const struct graph *graph, uint64_t address);

/* How far past a block's requested size the program may keep pointers. */
enum slack { SLACK_NONE, SLACK_OF_C_LIBRARY, SLACK_OF_SIZE_CLASSES };

/* Reads every block once, in order of address. False if there are too many pointers. */
bool graph_link(struct graph *graph, struct memory *memory, enum slack slack);

/* An empty block is reached by its address. */
static inline uint64_t node_end(const struct node *node)
{
    return node->start + (node->bytes ?: 1);
}

static inline size_t region_of(uint64_t address)
{
    return (address >> REGION_SHIFT) * 0x9e3779b97f4a7c15U >> (64 - REGION_BITS);
}

static inline bool graph_may_contain(const struct graph *graph, uint64_t word)
{
    return graph->has_region[region_of(without_tag(word))];
}

#endif
