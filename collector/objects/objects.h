/* The objects and references of one process. */
#ifndef COLLECTOR_OBJECTS_H
#define COLLECTOR_OBJECTS_H

#include "state/process.h"

/* A heap, mapped or pool block, which may contain variables that hold references. */
struct holder_memory {
    uint64_t start, bytes;
    stack_id allocated;
    uint64_t pool; /* the pool's name, or 0 */
};

/* `forked_from` is the parent's state while this call lasts, or NULL. */
struct objects *objects_new(struct process *process, struct objects *forked_from);
void objects_free(struct objects *objects);

/* Takes the object and reference events. */
void objects_apply(struct objects *objects, const struct event *event);

/* Gives the type and key of a live object, as texts of the run; false if there is none. */
bool objects_describe(const struct objects *objects, uint64_t name, const char **type,
                      const char **key);

/* Called for every free, so it must cost next to nothing when no holder is inside. */
void objects_memory_freed(struct objects *objects, const struct holder_memory *memory,
                          stack_id freed);

/*
 * A realloc in two steps, since another thread may get the old addresses in between. The first
 * sets the holders inside the block aside and gives NULL if there are none. The second puts
 * them at `start`; those beyond `bytes` were freed at `stack`.
 */
struct moving_holders *objects_memory_lifted(struct objects *objects,
                                             const struct holder_memory *memory);
void objects_memory_placed(struct objects *objects, struct moving_holders *holders, uint64_t start,
                           uint64_t bytes, stack_id stack);

/* Writes what changed. At SNAPSHOT_END the process has its ending, and still its blocks. */
void objects_store(struct objects *objects, const struct snapshot *snapshot);

#endif
