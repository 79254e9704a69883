/* The heap blocks, mappings and pool blocks of one process. */
#ifndef COLLECTOR_BLOCKS_H
#define COLLECTOR_BLOCKS_H

#include "objects/objects.h"

/* Visits every live heap block, pool block and mapping, in no order. */
void blocks_each(const struct blocks *blocks,
                 void (*visit)(const struct holder_memory *memory, void *context), void *context);

#endif
