/* The threads that a process started. Each is a block, of its stack's size, until it is joined. */
#ifndef COLLECTOR_STARTED_THREADS_H
#define COLLECTOR_STARTED_THREADS_H

#include "blocks/blocks.h"

struct started_threads {
    struct sites *sites;
    struct map by_handle;
    GArray *stacks; /* spans where a thread's stack is or was */
};

struct started_threads *started_threads_new(struct sites *sites);
void started_threads_free(struct started_threads *threads);

/* `site` is NULL for a thread that is detached from its start. */
void started_threads_add(struct started_threads *threads, uint64_t handle, uint64_t stack_bytes,
                         struct site *site);

/* It was joined or detached. */
void started_threads_release(struct started_threads *threads, uint64_t handle, stack_id stack);

typedef void joinable_visitor(uint64_t handle, uint64_t stack_bytes, const struct site *site,
                              void *context);
void started_threads_each_joinable(const struct started_threads *threads, joinable_visitor *visit,
                                   void *context);

#endif
