/* The hot path: one heap event with its stack. */
#include "recorder/hooks/blocks.h"

#include "recorder/fatal_signals.h"
#include "recorder/send.h"
#include "recorder/stacks/capture.h"

THREAD_LOCAL bool inside_allocator;

/* False once the heap is known to be sampled. */
static __attribute__((noinline)) bool send_block_slowly(const void *block, size_t bytes, hook frame,
                                                        enum wire_kind kind)
{
    /* The settings are zero until the session's first event. */
    if (arena.settings.heap_sample_bytes) {
        sampling_send_block(kind, (uintptr_t)block, bytes, frame);
        return false;
    }
    struct lane *lane = lane_enter(frame);
    if (!lane)
        return true;
    /* No stack is known at first, so every process's first block comes this way. */
    if (kind != WIRE_FREE && !session.has_allocated)
        session.has_allocated = true;
    if (arena.settings.heap_sample_bytes) {
        lane_leave(lane);
        sampling_send_block(kind, (uintptr_t)block, bytes, frame);
        return true;
    }
    uint32_t stack = kind == WIRE_REALLOC_END ? 0 : capture_stack(lane, frame);
    if (lane_reserve(lane, block_event_words(kind)))
        lane_send_block(lane, kind, stack, (uintptr_t)block, bytes, arena.settings.uses_tsc);
    lane_leave(lane);
    return true;
}

/* Calls nothing on its way, so it has no registers to save. Anything unusual starts over. */
ALWAYS_INLINE bool send_block_at_once(enum wire_kind kind, const void *block, size_t bytes,
                                      hook frame)
{
    struct lane *lane = own_lane;
    if (UNLIKELY(!arena.is_plain) || !lane_enter_at_once(lane, frame))
        return false;
    struct memo_key key;
    size_t matched;
    uint32_t stack = kind == WIRE_REALLOC_END ? 0 : memo_find(&lane->memo, frame, &key, &matched);
    bool can_send =
        (stack || kind == WIRE_REALLOC_END) && lane_has_room(lane, block_event_words(kind));
    if (LIKELY(can_send))
        lane_send_block(lane, kind, stack, (uintptr_t)block, bytes, true);
    lane_leave(lane);
    return can_send;
}

/* True if it has taken a new stack, or anything else out of the ordinary. */
ALWAYS_INLINE bool send_block(enum wire_kind kind, const void *block, size_t bytes, hook frame)
{
    if (LIKELY(send_block_at_once(kind, block, bytes, frame)))
        return false;
    return send_block_slowly(block, bytes, frame, kind);
}

bool send_alloc(const void *block, size_t bytes, hook frame)
{
    note_heap_block(block, bytes);
    return send_block(WIRE_ALLOC, block, bytes, frame);
}

/* Spoiling passes over the pages that never held a block, so it must come before they are noted. */
static __attribute__((noinline)) bool spoil_and_send_alloc(void *block, size_t bytes, hook frame)
{
    spoil_stale_pointers(block, bytes);
    return send_alloc(block, bytes, frame);
}

bool send_unwritten_alloc(void *block, size_t bytes, hook frame)
{
    /* The block's memory may be cold, and can arrive while we take the stack. */
    prefetch_for_spoiling(block, bytes);
    if (heap_pages_may_lack(block, bytes))
        return spoil_and_send_alloc(block, bytes, frame);
    bool is_unusual = send_block(WIRE_ALLOC, block, bytes, frame);
    spoil_if_scanned(block, bytes);
    return is_unusual;
}

void send_allocator_name(const char *function, hook frame)
{
    enum { REMEMBERED_CALLS = 256 };
    static _Atomic uint64_t sent[REMEMBERED_CALLS];
    uint64_t call = frame[1] ^ *session.generation << 48;
    if (atomic_exchange_explicit(&sent[mix(call) % REMEMBERED_CALLS], call, memory_order_relaxed) !=
        call)
        send_text(WIRE_ALLOCATOR_CALL, frame[1], function);
}

void send_free(const void *block, hook frame)
{
    send_block(WIRE_FREE, block, 0, frame);
}

void send_realloc_begin(const void *block, hook frame)
{
    scan_before_realloc();
    fatal_signals_enter_realloc();
    if (UNLIKELY(send_block(WIRE_REALLOC_BEGIN, block, 0, frame)))
        send_allocator_name("realloc", frame);
}

void send_realloc_end(const void *block, size_t bytes, hook frame)
{
    send_block(WIRE_REALLOC_END, block, bytes, frame);
    fatal_signals_leave_realloc();
    if (block)
        note_heap_block(block, bytes);
}
