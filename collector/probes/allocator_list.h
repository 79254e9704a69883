/* The functions by which allocators are known in a module's symbols. */
#ifndef COLLECTOR_PROBES_ALLOCATOR_LIST_H
#define COLLECTOR_PROBES_ALLOCATOR_LIST_H

#include <wire/heap_call.h>

/* A list of these ends in one without a pattern. */
struct entry_point {
    const char *pattern;
    struct wire_heap_call call;
};

struct known_allocator {
    const char *name;
    const char *prefix;  /* of malloc and its relatives too, if it is not empty */
    const char *mark;    /* a function that only it has */
    const char *message; /* a text that it has even when it is stripped, or NULL */
    const struct entry_point *entry_points;
    const char *const *internal; /* functions that take memory for itself */
    const char *const *unknown;  /* entry points of other versions, unless they are listed */
    const char *const *own_code; /* into which its entry points may be inlined */
};

extern const struct entry_point malloc_entry_points[], operator_entry_points[];
extern const struct known_allocator known_allocators[]; /* ends in one without a name */

#endif
