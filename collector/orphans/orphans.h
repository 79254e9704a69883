/* Objects that would be lost, if a garbage collector's list of all objects did not lead to them. */
#ifndef COLLECTOR_ORPHANS_H
#define COLLECTOR_ORPHANS_H

#include "passes/passes.h"

struct orphans {
    /* Of a graph without that list, in which they and what they keep are lost. */
    struct reach reach;
    struct graph *graph;
    struct site_orphans {
        uint64_t count;
        uint64_t surplus; /* references that no pointer accounts for */
        int64_t offset;   /* of their count, or ABSENT */
    } * by_site;
};

/* NULL if there is no such list. It reads the process through its thread `tid`. */
struct orphans *orphans_find(const struct reach *whole, pid_t tid);
void orphans_free(struct orphans *orphans);

void orphans_store(const struct orphans *orphans, struct run *run, int64_t scan);

#endif
