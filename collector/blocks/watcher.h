/* How a higher layer follows the blocks of a process, which know nothing else of it. */
#ifndef COLLECTOR_WATCHER_H
#define COLLECTOR_WATCHER_H

#include "state/stacks.h"

/* A heap, mapped or pool block, as others see it. */
struct holder_memory {
    uint64_t start, bytes;
    stack_id allocated;
    uint64_t pool; /* the pool's name, or 0 */
};

struct block_watcher {
    void *context;
    bool wants_heap; /* until then, a free of a heap block costs no call */

    /* Told before `freed`, if it is set: a count is often left as it is when its object is freed.
     */
    void (*freeing)(void *counts, uint64_t start, stack_id stack);
    void *counts;

    /* May be called for every free, so it must be quick with a block that is nothing to it. */
    void (*freed)(void *context, const struct holder_memory *memory, stack_id stack);

    /*
     * A block moves in two steps, since another thread may get its old addresses in between. The
     * first gives what the watcher has in the block, or NULL. The second puts that at `start`;
     * whatever lay beyond `bytes` was freed at `stack`.
     */
    void *(*lifted)(void *context, const struct holder_memory *memory);
    void (*placed)(void *context, void *contents, uint64_t start, uint64_t bytes, stack_id stack);

    /* Gives the type and key of what the program calls `name`, or leaves them as they are. */
    void (*describe)(void *context, uint64_t name, const char **type, const char **key);
};

#endif
