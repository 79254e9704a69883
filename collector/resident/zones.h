/* Divides a process's addresses by what they are used for, without reading its memory. */
#ifndef COLLECTOR_ZONES_H
#define COLLECTOR_ZONES_H

#include "base/spans.h"
#include "state/process.h"

enum zone {
    /* Private memory. Where two claim an address, the earlier has it. */
    ZONE_RECORDER,
    ZONE_LARGE_BLOCKS, /* apart from the heap, since they may be untouched or mapped by themselves
                        */
    ZONE_MAPPINGS,
    ZONE_HEAP,
    ZONE_STACKS,
    ZONE_REST,
    /* Shared memory. */
    ZONE_SHARED,
    ZONE_RINGS,
    ZONES
};

enum { PRIVATE_ZONES = ZONE_SHARED };

struct zones {
    GArray *spans[ZONES]; /* of whole pages; all empty if /proc may not be read */
    GArray *allocator;    /* the heap, with the large blocks that lie in it */
    int64_t large_bytes;  /* what the large blocks asked for */
};

/* `tid` is a thread of the process that is alive. */
void zones_find(struct zones *zones, const struct process *process, pid_t tid);
void zones_clear(struct zones *zones);

#endif
