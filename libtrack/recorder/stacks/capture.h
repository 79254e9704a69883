/* The id of the caller's stack, which the collector is told about the first time. */
#ifndef RECORDER_CAPTURE_H
#define RECORDER_CAPTURE_H

#include "recorder/lane.h"

uint32_t capture_new_stack(struct lane *lane, const uint64_t *frame, struct memo_key key,
                           size_t matched);

ALWAYS_INLINE uint32_t capture_stack(struct lane *lane, const void *frame)
{
    struct memo_key key;
    size_t matched;
    uint32_t stack = memo_find(&lane->memo, frame, &key, &matched);
    return LIKELY(stack) ? stack : capture_new_stack(lane, frame, key, matched);
}

#endif
