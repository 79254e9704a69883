/* Decides how to hook one module. */
#ifndef COLLECTOR_PLAN_H
#define COLLECTOR_PLAN_H

#include "probes/model.h"

struct module_request {
    const char *path;
    uint64_t inode;
    uint64_t dynamic;      /* the ELF address of its dynamic section */
    bool wants_allocators; /* those that need no name */
};

/* Appends struct wire_patch, and records a gap for each function that cannot be hooked. */
void plan_module(struct probes *probes, struct module_request request, GArray *patches);

/* Records the gap. `why` completes "cannot be hooked, since". */
void plan_refuse(struct probes *probes, size_t rule, const char *function, const char *why);

#endif
