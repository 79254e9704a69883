/*
 * A second graph of a stopped process, whose nodes are its extents: the pool blocks, and the
 * mappings that its own code made. They cannot join the heap's graph, since a pool block may lie
 * inside a heap block, and since what they hold must never look lost because of them.
 */
#ifndef COLLECTOR_CAPTURE_EXTENTS_H
#define COLLECTOR_CAPTURE_EXTENTS_H

#include "capture/capture.h"

/*
 * The last step of a capture. NULL if there is no extent to judge, or the process has gone.
 * `heap_roots` is 0 for each lost node of the heap's graph; or NULL. What only those point to has a
 * root of the kind ROOT_LOST, with their stack.
 */
struct graph *capture_extents(struct capture *capture, const struct process *process,
                              const uint32_t *heap_roots);

/* For the files of this folder: a graph that has only its nodes and sites, or NULL. */
struct graph *extents_list(struct capture *capture, const struct process *process);

#endif
