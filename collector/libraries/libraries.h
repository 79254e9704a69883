/* Gathers the evidence by which a report tells a library's own losses from the program's. */
#ifndef COLLECTOR_LIBRARIES_H
#define COLLECTOR_LIBRARIES_H

#include "capture/memory.h"
#include "passes/passes.h"
#include "state/process.h"

/* For the main thread. It reads a little more of the process, through its thread `tid`. */
void libraries_store_evidence(struct process *process, pid_t tid, const struct reach *reach,
                              int64_t scan);

/* For the files of this folder. */

struct inquiry {
    struct process *process;
    const struct graph *graph;
    const uint32_t *root; /* for each node; 0 if it is lost */
    const GArray *lost_stacks;
    int64_t scan;
    struct memory memory;
    struct areas areas;
};

void inquiry_store_hidden(struct inquiry *inquiry);
void inquiry_store_calls(struct inquiry *inquiry);
void inquiry_keep_frees(const struct inquiry *inquiry);

/* Whether the frame `at` calls into another module, and is not in a library of the system. */
bool may_be_a_call_of_the_program(const struct symbols *symbols, const address_id *stack,
                                  size_t at);

#endif
