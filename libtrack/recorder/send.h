/* Writes events into a lane's ring. Each is visible at once, so a sudden death loses none. */
#ifndef RECORDER_SEND_H
#define RECORDER_SEND_H

#include "recorder/arena.h"
#include "recorder/lane.h"
#include "wire/recorder.h"

/* Waits for the collector if need be. False if it is gone, which ends the recording. */
bool lane_make_room(struct lane *lane, size_t words);

void lane_send(struct lane *lane, enum wire_kind kind, uint32_t stack,
               const struct wire_call *call);
void lane_send_frames(struct lane *lane, uint32_t stack, const uint64_t *pcs, size_t depth);

/* These enter and leave the thread's lane by themselves. */
void send_call(enum wire_kind kind, const struct wire_call *call, const void *frame);
void send_words(enum wire_kind kind, uint64_t first, uint64_t second, uint64_t third);
void send_text(enum wire_kind kind, uint64_t argument, const char *text);

ALWAYS_INLINE bool lane_has_room(const struct lane *lane, size_t words)
{
    return lane->head + words <= lane->room_until;
}

ALWAYS_INLINE uint64_t *lane_next_event(const struct lane *lane)
{
    return lane->ring->words + (lane->head & lane->position_mask);
}

ALWAYS_INLINE uint64_t *lane_reserve(struct lane *lane, size_t words)
{
    return LIKELY(lane_has_room(lane, words)) || lane_make_room(lane, words) ? lane_next_event(lane)
                                                                             : NULL;
}

ALWAYS_INLINE void lane_publish_until(struct lane *lane, uint64_t head)
{
    lane->head = head;
    atomic_store_explicit(&lane->ring->head, head, memory_order_release);
    /* The soloist must see this before it can see any effect of the event. */
    atomic_signal_fence(memory_order_seq_cst);
    const struct lane *soloist = atomic_load_explicit(&solo.lane, memory_order_relaxed);
    if (UNLIKELY(soloist != lane) && soloist)
        solo.lane = NULL;
}

ALWAYS_INLINE void lane_publish(struct lane *lane, size_t words)
{
    lane_publish_until(lane, lane->head + words);
}

/* Makes the check on the way: reading an event back would wait for the collector's cache. */
ALWAYS_INLINE void lane_copy_and_publish(struct lane *lane, uint64_t *event, uint64_t header,
                                         uint64_t stamp, const uint64_t *numbers)
{
    size_t words = wire_words_of(header);
    uint64_t sum = wire_check_add(wire_check_begin(header, lane->head), event[1] = stamp);
#pragma GCC unroll 4
    for (size_t i = WIRE_HEADER_WORDS; i < words; i++)
        sum = wire_check_add(sum, event[i] = numbers[i - WIRE_HEADER_WORDS]);
    event[0] = wire_check_end(header, sum);
    lane_publish(lane, words);
}

ALWAYS_INLINE uint64_t lane_stamp(struct lane *lane)
{
    return lane->last_stamp = wire_stamp(arena.shared, arena.settings.uses_tsc);
}

/*
 * A lane claims the solo now and then. It reuses its stamp only some events later, when all that
 * other threads published without seeing the claim is visible and has an earlier stamp. Every
 * so many words it takes a fresh one, which tells a collector that lags how time has passed.
 */
ALWAYS_INLINE uint64_t lane_place_in_order(struct lane *lane, bool uses_tsc)
{
    enum { STAMPS_TO_SETTLE = 64, STAMPS_BETWEEN_CLAIMS = 1024, WORDS_FOR_A_STAMP = 1024 };
    if (LIKELY(atomic_load_explicit(&solo.lane, memory_order_acquire) == lane &&
               lane->stamps_since_claim > STAMPS_TO_SETTLE)) {
        if (LIKELY(lane->head % WORDS_FOR_A_STAMP >= WIRE_HEADER_WORDS + WIRE_MAX_ARGUMENTS))
            return lane->last_stamp;
    } else if (UNLIKELY(++lane->stamps_since_claim == STAMPS_BETWEEN_CLAIMS)) {
        lane->stamps_since_claim = 0;
        solo.lane = lane;
    }
    return lane->last_stamp = wire_stamp(arena.shared, uses_tsc);
}

/* The collector has read these lines. GCC's own prefetch would only share them with its core. */
ALWAYS_INLINE void lane_take_back_lines(const uint64_t *event)
{
#ifdef __x86_64__
    __asm__ volatile("prefetchw 512(%0)" : : "r"(event));
#endif
    (void)event;
}

ALWAYS_INLINE size_t block_event_words(enum wire_kind kind)
{
    return WIRE_HEADER_WORDS + (kind == WIRE_ALLOC || kind == WIRE_REALLOC_END ? 2 : 1);
}

/* The hot path: an event of one or two arguments that needs an order but no time, and has room. */
ALWAYS_INLINE void lane_send_block(struct lane *lane, enum wire_kind kind, uint32_t stack,
                                   uint64_t block, uint64_t bytes, bool uses_tsc)
{
    size_t words = block_event_words(kind);
    uint64_t head = lane->head, *event = lane_next_event(lane);
    lane_take_back_lines(event);
    const uint64_t rest[] = {lane_place_in_order(lane, uses_tsc), block, bytes};
    event[0] = wire_seal(wire_header(kind, 0, words, stack), rest, words - 1, head);
    for (size_t i = 1; i < words; i++)
        event[i] = rest[i - 1];
    lane_publish_until(lane, head + words);
}

#endif
