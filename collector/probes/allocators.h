/* Decides how to hook the allocators that a module has of its own. */
#ifndef COLLECTOR_PROBES_ALLOCATORS_H
#define COLLECTOR_PROBES_ALLOCATORS_H

#include "probes/functions.h"
#include "probes/model.h"

struct allocator_request {
    const char *path;
    const struct elf_file *file;
    struct functions *functions;
    bool can_patch;
    bool wants_known; /* and not only those that the user has named */
};

/* Adds to `patches`. An allocator is hooked as a whole, or else it is a gap. */
void allocators_plan(struct probes *probes, struct allocator_request request, GArray *patches);

#endif
