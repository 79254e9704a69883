/* The hot path: one heap event with its stack. */
#include "recorder/hooks/blocks.h"

#include "recorder/send.h"
#include "recorder/stacks/capture.h"

THREAD_LOCAL bool inside_allocator;

ALWAYS_INLINE void send_block(enum wire_kind kind, size_t arguments, const void *block,
                              size_t bytes, hook frame)
{
    struct lane *lane = lane_enter(frame);
    if (UNLIKELY(!lane))
        return;
    if (UNLIKELY(arena.settings.heap_sample_bytes)) {
        lane_leave(lane);
        sampling_send_block(kind, (uintptr_t)block, bytes, frame);
        return;
    }
    uint32_t stack = kind == WIRE_REALLOC_END ? 0 : capture_stack(lane, frame);
    lane_send_block(lane, kind, stack, arguments, (uintptr_t)block, bytes);
    lane_leave(lane);
}

void send_alloc(const void *block, size_t bytes, hook frame)
{
    send_block(WIRE_ALLOC, 2, block, bytes, frame);
}

void send_free(const void *block, hook frame)
{
    send_block(WIRE_FREE, 1, block, 0, frame);
}

void send_realloc_begin(const void *block, hook frame)
{
    scan_before_realloc();
    send_block(WIRE_REALLOC_BEGIN, 1, block, 0, frame);
}

void send_realloc_end(const void *block, size_t bytes, hook frame)
{
    send_block(WIRE_REALLOC_END, 2, block, bytes, frame);
}
