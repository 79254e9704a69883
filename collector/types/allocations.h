/* What the code that allocated a block says about its type. */
#ifndef COLLECTOR_TYPES_ALLOCATIONS_H
#define COLLECTOR_TYPES_ALLOCATIONS_H

#include "types/type.h"

/* A call on a stack. The module is NULL if it has no types. */
struct typed_call {
    struct type_module *module;
    uint64_t address;
};

enum { TYPED_CALLS = 6 };

enum allocation_kind {
    ALLOCATES_UNKNOWN,
    ALLOCATES_ELEMENTS, /* for a container, by an allocator */
    ALLOCATES_ARRAY,
    ALLOCATES_OBJECT,
};

enum { LIKELY_TYPES = 6 };

struct allocation {
    enum allocation_kind kind;
    struct type *type;
    /* If that is unknown: the pointers that the result goes into, which may be to a header. */
    struct type *likely[LIKELY_TYPES];
};

/* `calls` are the innermost of a stack. */
struct allocation allocation_of(const struct typed_call calls[TYPED_CALLS]);

#endif
