/* The anonymous mappings of one process. Unlike heap blocks, they can be freed in parts. */
#ifndef COLLECTOR_MAPPINGS_H
#define COLLECTOR_MAPPINGS_H

#include "blocks/blocks.h"
#include "blocks/heap.h"

struct mappings *mappings_new(struct sites *sites);
void mappings_free(struct mappings *mappings);

void mappings_map(struct mappings *mappings, uint64_t start, uint64_t bytes, struct site *site);
void mappings_unmap(struct mappings *mappings, uint64_t start, uint64_t bytes, stack_id stack);

struct moving_block mappings_begin_remap(struct mappings *mappings, uint64_t start, uint64_t bytes,
                                         stack_id stack);

/* `start` is 0 if it failed. */
void mappings_end_remap(struct mappings *mappings, const struct moving_block *old, uint64_t start,
                        uint64_t bytes, struct site *site);

void mappings_each(const struct mappings *mappings, block_visitor *visit, void *context);

/* In order of address, without those that are only a part of what the program addresses as one. */
void mappings_each_whole(const struct mappings *mappings, extent_visitor *visit, void *context);

#endif
