/* The cheaper levels, which record some objects and some heap blocks. */
#ifndef RECORDER_SAMPLING_H
#define RECORDER_SAMPLING_H

#include "recorder/arena.h"
#include "recorder/system.h"
#include "wire/kinds.h"

/* Depends on the name alone, so all events of a chosen object are kept, on every thread. */
static inline bool sampling_wants_object(uint64_t name)
{
    uint64_t hash = mix(name);
    return mix(hash ^ hash >> 32) <= arena.settings.object_threshold;
}

/* Sends a heap event if its block is, or becomes, one of the samples. */
void sampling_send_block(enum wire_kind kind, uint64_t block, uint64_t bytes, const void *frame);

#endif
