/*
 * When GCC optimizes `auto p = std::make_unique<T>()` or make_shared, it gives `p` no location. But
 * the frame still points at a T that this very declaration allocated.
 */
#ifndef COLLECTOR_TYPES_MADE_OBJECTS_H
#define COLLECTOR_TYPES_MADE_OBJECTS_H

#include "types/variables.h"

struct made_objects {
    const struct graph *graph;
    const struct typed_call *calls; /* TYPED_CALLS for each site */
    GArray *stack_pointers;         /* struct root_pointer; NULL until they are needed */
};

struct declaration {
    struct type_module *module;
    const struct code_scope *scope;
    uint64_t line;
    struct variable variable;
};

/* Appends a place if the variable is a smart pointer, and exactly one block fits. */
void made_objects_find(struct made_objects *objects, const struct graph_frame *frame,
                       struct declaration declaration, GArray *places);

#endif
