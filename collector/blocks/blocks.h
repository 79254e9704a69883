/* The heap blocks, mappings, threads and pool blocks of one process. */
#ifndef COLLECTOR_BLOCKS_H
#define COLLECTOR_BLOCKS_H

#include "blocks/heap.h"

struct blocks {
    struct heap heap;
    struct sites sites;
    struct mappings *mappings;
    struct started_threads *threads;
    struct pools *pools;
    struct block_frames *frames;
};

typedef void block_visitor(const struct holder_memory *memory, void *context);
typedef void extent_visitor(struct wire_span span, const struct site *site, void *context);

struct blocks *blocks_new(struct process *process);
void blocks_free(struct blocks *blocks);

/* Visits every live heap block, pool block and anonymous mapping, in no order. */
void blocks_each(const struct blocks *blocks, block_visitor *visit, void *context);

void blocks_store(struct blocks *blocks, const struct snapshot *snapshot);

/* See validate.h. */
const char *blocks_flaw(const struct blocks *blocks);

#endif
