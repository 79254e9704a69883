/* The objects and references of one process. */
#ifndef COLLECTOR_OBJECTS_H
#define COLLECTOR_OBJECTS_H

#include "blocks/watcher.h"
#include "state/process.h"

/* Watches the process's blocks. `forked_from` is the parent's state, or NULL. */
struct objects *objects_new(struct process *process, struct objects *forked_from);
void objects_free(struct objects *objects);

/* Takes the object and reference events. */
void objects_apply(struct objects *objects, const struct event *event);

/* Starts to load what a take or release will look up. */
void objects_prefetch(const struct objects *objects, uint64_t object, uint64_t holder);

/* The functions of its block_watcher. Holders lie in blocks, and an object may name a pool. */
void objects_describe(void *objects, uint64_t name, const char **type, const char **key);
void objects_memory_freed(void *objects, const struct holder_memory *memory, stack_id freed);
void *objects_memory_lifted(void *objects, const struct holder_memory *memory);
void objects_memory_placed(void *objects, void *holders, uint64_t start, uint64_t bytes,
                           stack_id stack);

/* Writes what changed. At SNAPSHOT_END the process has its ending, and still its blocks. */
void objects_store(struct objects *objects, const struct snapshot *snapshot);

/* See validate.h. */
const char *objects_flaw(const struct objects *objects);

/* Appends the stack_id of each stack that took a reference without a holder on a live object. */
void objects_list_takes(const struct objects *objects, uint64_t name, GArray *stacks);

#endif
