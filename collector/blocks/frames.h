/* What each frame allocated, and the main sources of those that stand out. */
#ifndef COLLECTOR_BLOCK_FRAMES_H
#define COLLECTOR_BLOCK_FRAMES_H

#include "blocks/sites.h"

struct block_frames *block_frames_new(struct sites *sites);
void block_frames_free(struct block_frames *frames);

/* Closes the process's current frame. */
void block_frames_end(struct block_frames *frames, int64_t time_ns, bool was_loading);
void block_frames_store(struct block_frames *frames);

#endif
