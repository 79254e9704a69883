/* Tells track_keep on a block, which is a proper use, from track_keep on nothing. */
#ifndef COLLECTOR_KEPT_BLOCKS_H
#define COLLECTOR_KEPT_BLOCKS_H

#include "objects/model.h"

/* Takes a KEEP that names no live object. */
void kept_blocks_add(struct objects *objects, const struct event *event);

/* The calls that pointed into this memory were proper. */
void kept_blocks_confirm(struct objects *objects, const struct holder_memory *memory);

/* At the process's end: notes the calls that pointed into no block. */
void kept_blocks_judge(struct objects *objects);

void kept_blocks_free(struct kept_blocks *kept);

#endif
