/*
 * A heap snapshot: the live blocks of a process in order of address, the pointers between them and
 * the pointers from its roots. A capture builds it. Nothing changes it afterwards, and it refers to
 * nothing that changes, so passes may read it on any thread while the program goes on.
 */
#ifndef COLLECTOR_GRAPH_H
#define COLLECTOR_GRAPH_H

#include "base/spans.h"

#include "state/stacks.h"
#include <stored.h>

#define NO_NODE UINT32_MAX

enum { NODE_BYTES_BITS = 38, NODE_SITE_BITS = 23, REGION_BITS = 14, REGION_SHIFT = 20 };

enum { MANY_OWNERS = 3 };

struct node {
    uint64_t start;
    uint64_t bytes : NODE_BYTES_BITS;
    uint64_t ends_in_zero : 1;
    uint64_t
        owners : 2; /* if it is the control block of a shared_ptr: its count, up to MANY_OWNERS */
    uint64_t site : NODE_SITE_BITS; /* an index into the graph's sites */
};

/* One pointer. A block's pointers to itself are left out; repeats are not. */
struct edge {
    uint32_t target : 31;
    uint32_t is_interior : 1; /* see graph_edge_address */
    uint32_t offset;          /* of the pointer in its block; saturates */
};

struct interior {
    uint32_t edge;
    uint32_t offset; /* in the target; saturates */
};

/* From the best answer to "who holds it?" to the worst. */
struct root {
    enum root_kind kind;
    const char *name;   /* of the variable, module, thread or file; or NULL */
    stack_id stack;     /* that made the mapping */
    const char *module; /* the path of a global's module, or NULL */
};

struct root_pointer {
    uint64_t address; /* where it lies; meaningless for a register */
    uint64_t value;
    uint32_t root, target;
};

/* A word that leads to no other block, but tells what its own is: a vtable, for example. */
struct tag {
    uint64_t address, value;
};

struct graph_frame {
    struct wire_frame state;
    uint64_t cfa; /* the stack pointer of its caller, or 0 */
    int32_t tid;
};

/* Where one thread has the thread-local variables of one module. */
struct thread_storage {
    uint64_t in_module; /* some address */
    uint64_t start;
};

/* The blocks that one stack allocated. */
struct graph_site {
    uint32_t id; /* in the record */
    stack_id stack;
    uint32_t exempting_root; /* if not 0, its blocks are never lost, and this root has the rest */
    bool is_carved;          /* by an allocator of the program's own */
    bool has_cells;          /* which gives one size, whatever a block is for */
    bool makes_stores;       /* see blocks/carving.h */
};

/* Sites without blocks of their own. An anchor is an empty node for an object outside the heap. */
enum { INHERITED_SITE, ANCHOR_SITE, FIRST_OWN_SITE, NO_SITE = (1 << NODE_SITE_BITS) - 1 };

struct graph {
    struct node *nodes;
    uint32_t count;
    uint32_t
        *first_edge; /* for each node, and one more: its edges end where the next one's begin */
    struct edge *edges;
    GArray *interiors; /* struct interior, in order of edge */

    GArray *sites;         /* struct graph_site, oldest first */
    GArray *roots;         /* struct root; 0 is none */
    GArray *root_pointers; /* globals first, then threads, mappings and what is kept on purpose */
    GStringChunk *names;   /* of roots; equal ones are one pointer */

    /* Pointers into the spans of graph_want_tags, and to the start of their own block. */
    GArray *tags;         /* struct tag, in order of address; NULL if none are wanted */
    GArray *tagged_spans; /* struct wire_span */

    /* These only name variables, and so go with the tags. */
    GArray *frames;   /* struct graph_frame, outermost first, from the main thread on; or NULL */
    GArray *storages; /* struct thread_storage */

    uint8_t regions[1 << REGION_BITS]; /* by region_of; most words that are no pointer stop here */
    bool has_rounded_blocks; /* the inherited ones have the allocator's sizes, not the program's */
    bool has_low_blocks;     /* whose addresses take fewer than six bytes */
    GArray *clusters;
    uint32_t *buckets;
};

/* The caller appends up to `most_nodes` nodes, in any order, and then calls graph_index. */
struct graph *graph_new(size_t most_nodes);
void graph_index(struct graph *graph);
void graph_free(struct graph *graph);

/* While the graph is built. A word that is offered as a tag is kept only if it is one. */
void graph_want_tags(struct graph *graph, struct wire_span span);
void graph_offer_tag(struct graph *graph, uint64_t address, uint64_t value, uint64_t own_start);
void graph_sort_tags(struct graph *graph);

/* The tag at an address, or 0. */
uint64_t graph_tag_at(const struct graph *graph, uint64_t address);

/* The index of the first tag at or after an address, or their count. */
unsigned graph_first_tag(const struct graph *graph, uint64_t address);

/* Gives what is wrong with a finished graph, or NULL. */
const char *graph_flaw(const struct graph *graph);

/* The block that a word points into, or NO_NODE. */
uint32_t graph_find(const struct graph *graph, uint64_t word);

/* Lets the cache misses of graph_find overlap. */
enum { GRAPH_PREFETCH_WORDS = 256 };
void graph_prefetch(const struct graph *graph, const uint64_t *words, size_t count);

/* The first block that ends after `address`, or the count. */
uint32_t graph_first_after(const struct graph *graph, uint64_t address);

/* Where exactly an edge points. */
uint64_t graph_edge_address(const struct graph *graph, const struct edge *edge);

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares variables. */
#define GRAPH_EACH_EDGE(each, graph, node)                                                 \
    for (const struct edge *each = (graph)->edges + (graph)->first_edge[node],             \
                           *each##_end = (graph)->edges + (graph)->first_edge[(node) + 1]; \
         (each) < each##_end; (each)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* For a pass that goes through the edges in order: one whose target is worth prefetching now. */
static inline uint32_t graph_edge_ahead(const struct graph *graph, uint32_t edge)
{
    enum { DISTANCE = 24 };
    return MIN(edge + DISTANCE, graph->first_edge[graph->count] - 1);
}

static inline const struct graph_site *graph_site(const struct graph *graph, uint32_t site)
{
    return &g_array_index(graph->sites, struct graph_site, site);
}

static inline const struct root *graph_root(const struct graph *graph, uint32_t root)
{
    return &g_array_index(graph->roots, struct root, root);
}

/* An empty block is reached by its address. */
static inline uint64_t node_end(const struct node *node)
{
    return node->start + (node->bytes ?: 1);
}

/* A block's size, or `wanted` if that is what the allocator may have rounded up to it. */
static inline uint64_t graph_bytes_near(const struct graph *graph, uint32_t index, uint64_t wanted)
{
    enum { MOST_SLACK = 32, LEAST_MAPPED = 128 << 10, MOST_MAPPED_SLACK = 4096 + MOST_SLACK };
    const struct node *node = &graph->nodes[index];
    uint64_t slack = node->bytes < LEAST_MAPPED ? MOST_SLACK : MOST_MAPPED_SLACK;
    return graph->has_rounded_blocks && node->site == INHERITED_SITE && node->bytes - wanted < slack
               ? wanted
               : node->bytes;
}

static inline size_t region_of(uint64_t address)
{
    return (address >> REGION_SHIFT) * 0x9e3779b97f4a7c15U >> (64 - REGION_BITS);
}

enum { REGION_HAS_BLOCKS = 1, REGION_HAS_TAGGED_SPAN = 2 };

static inline unsigned graph_region(const struct graph *graph, uint64_t word)
{
    return graph->regions[region_of(without_tag(word))];
}

static inline bool graph_may_contain(const struct graph *graph, uint64_t word)
{
    return graph_region(graph, word) & REGION_HAS_BLOCKS;
}

#endif
