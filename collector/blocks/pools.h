/* The program's own pools and arenas, and the blocks that they have handed out. */
#ifndef COLLECTOR_POOLS_H
#define COLLECTOR_POOLS_H

#include "blocks/blocks.h"
#include "blocks/sites.h"

struct pools *pools_new(struct sites *sites);
void pools_free(struct pools *pools);

/* Takes the pool events, and the destruction of any object: a pool's blocks end with it. */
void pools_apply(struct pools *pools, const struct event *event);

void pools_each(const struct pools *pools, block_visitor *visit, void *context);
void pools_each_extent(const struct pools *pools, extent_visitor *visit, void *context);
void pools_store(struct pools *pools);

#endif
