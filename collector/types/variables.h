/* Where the variables of a process lay when a snapshot was taken, and their types. */
#ifndef COLLECTOR_TYPES_VARIABLES_H
#define COLLECTOR_TYPES_VARIABLES_H

#include "graph/graph.h"
#include "types/allocations.h"

/* Texts are interned by type_commons_keep. */
struct variable {
    const char *name;
    const char *function; /* NULL unless it is a local */
    struct type *type;
    bool may_be_moved; /* only its first value is known, so any other owner goes before it */
};

/* Of a class that is only declared, as Clang leaves std::string, the first word is all we know. */
static inline uint64_t variable_bytes(struct variable variable)
{
    return variable.type->kind == TYPE_OPAQUE ? sizeof(uint64_t) : variable.type->size;
}

/* A variable, or a piece of one that the optimizer has split. */
struct variable_place {
    struct variable variable;
    uint64_t offset; /* of the piece in the variable */
    uint64_t address, bytes;
    uint64_t value; /* if `address` is 0: one word, which is in a register or is computed */
};

/* The global or static variable around an address. False if the DWARF has none. */
bool variables_find_global(const GArray *loads, uint64_t address, struct variable_place *place);

/*
 * Appends the places of the thread-local variables, and then of the locals that are in scope and
 * have been set, outermost frame first. `calls` has TYPED_CALLS for each site of the graph.
 */
void variables_list_of_threads(const GArray *loads, const struct graph *graph,
                               const struct typed_call *calls, GArray *places);

#endif
