/*
 * Gives the blocks of a snapshot their types, and its pointers their fields. Types only explain:
 * whether a block is lost is decided without them.
 */
#ifndef COLLECTOR_OWNERS_TYPING_H
#define COLLECTOR_OWNERS_TYPING_H

#include "base/map.h"
#include "types/allocations.h"
#include "types/fields.h"
#include "types/variables.h"

struct known_tag {
    uint64_t key;
    struct type *type;
};

/* What lasts from one snapshot to the next. */
struct type_knowledge {
    struct type_commons commons;
    struct fields *fields;
    struct map tags, allocations;
};

void type_knowledge_init(struct type_knowledge *knowledge);
void type_knowledge_clear(struct type_knowledge *knowledge);

/* Weakest first. Stronger evidence replaces weaker. */
enum evidence {
    EVIDENCE_NONE,
    EVIDENCE_PREFIX,   /* only a part of the block is known, so its type has no name */
    EVIDENCE_LIKENESS, /* other blocks of its site, or the variable that took it */
    EVIDENCE_ARRAY,    /* a pointer to its first element */
    EVIDENCE_POINTER,  /* a pointer to a type of just its size */
    EVIDENCE_CONFLICT, /* two such, which differ; it has no type */
    EVIDENCE_VTABLE,
    EVIDENCE_STACK,
};

struct block_type {
    struct type *type; /* of the block, or of each element */
    enum evidence evidence;
    uint8_t header; /* the bytes before that */
    bool is_array, is_storage;
    const char *name; /* for users; or NULL */
    bool looks_counted;
};

struct typing {
    const struct graph *graph;
    const GArray *loads;
    struct type_knowledge *knowledge;

    uint32_t *of_block; /* for each node: an index into `types`, where 0 is none */
    GArray *types;      /* struct block_type */
    struct map type_numbers;

    GArray
        *variables;  /* struct variable: globals, and then as variables_list_of_threads has them */
    GArray *entries; /* struct entry, by variable */
};

#define NO_VARIABLE UINT32_MAX

/* A root's pointer. */
struct entry {
    uint32_t variable, root, target;
    uint64_t offset; /* in the variable */
    uint64_t address, inside;
};

/* `calls` has TYPED_CALLS for each site of the graph. */
void typing_find(struct typing *typing, const struct typed_call *calls);
void typing_clear(struct typing *typing);

static inline const struct block_type *typing_of(const struct typing *typing, uint32_t node)
{
    return &g_array_index(typing->types, struct block_type, typing->of_block[node]);
}

static inline __attribute__((always_inline)) void typing_prefetch(const struct typing *typing,
                                                                  uint32_t node)
{
    __builtin_prefetch(&typing->of_block[node]);
    __builtin_prefetch(&typing->graph->nodes[node]);
}

/* For the files of this folder. */

/* Fills `variables` and `entries`. */
void typing_find_entries(struct typing *typing, const struct typed_call *calls);

/* A pointer, wherever it lies. */
struct pointer {
    uint64_t address; /* 0 in a register */
    uint32_t target;
    uint64_t inside; /* the target */
};

/* What a block's type has at an offset. In a union or a std::function, that is still open. */
const struct field *typing_field_at(const struct typing *typing, const struct block_type *type,
                                    uint64_t offset);

/* The field in which a pointer lies, decided as far as its target's type allows. */
const struct field *typing_field_in(const struct typing *typing, uint32_t node,
                                    struct pointer pointer);
const struct field *typing_field_of(const struct typing *typing, const struct entry *entry);

/* The class of a vtable, or what a manager function manages. */
struct type *typing_tag(const struct typing *typing, uint64_t value, bool is_vtable);

/* Goes through the edges of a node with their pointers, which is cheaper than asking for each. */
struct edge_walk {
    const struct graph *graph;
    uint64_t start;
    uint32_t edge, end, interior;
    struct pointer pointer;
};

struct edge_walk edge_walk_begin(const struct graph *graph, uint32_t node);
bool edge_walk_next(struct edge_walk *walk); /* the edge is then `walk->edge - 1` */

#endif
