/* Copies and checks batches, and steps over damage. */
#include "transport/stream.h"

#include "transport/decode.h"

#include <string.h>

static uint64_t capacity_of(const struct stream *stream)
{
    return stream->arena->settings.ring_bytes / sizeof(uint64_t);
}

static void advance(struct stream *stream, uint64_t position)
{
    stream->position = position;
    atomic_store_explicit(&stream->ring->tail, position, memory_order_release);
}

/* If the head itself is wrong, the thread stores the right one again and we skip to that. */
static void skip_damage(struct stream *stream)
{
    lane_lose_events(stream->lane);
    advance(stream, stream->limit);
}

uint64_t stream_begin_round(struct stream *stream)
{
    struct wire_ring *ring = stream->ring;
    stream->limit = atomic_load_explicit(&ring->head, memory_order_acquire);
    if (stream->limit - stream->position > capacity_of(stream))
        skip_damage(stream);
    /* With a false tail, the thread may wait for ever or write over what we have not read. */
    if (atomic_load_explicit(&ring->tail, memory_order_relaxed) != stream->position) {
        lane_lose_events(stream->lane);
        advance(stream, stream->position);
    }
    return stream->limit - stream->position;
}

static void read_batch(struct stream *stream)
{
    uint64_t offset = stream->position & (capacity_of(stream) - 1);
    uint64_t left_in_lap = capacity_of(stream) - offset;
    uint64_t available = stream->limit - stream->position;
    size_t count = MIN(MIN(available, left_in_lap), STREAM_BATCH_WORDS);
    memcpy(stream->batch, stream->ring->words + offset, count * sizeof(uint64_t));

    struct arena *arena = stream->arena;
    struct decoded decoded = decode_check(stream->batch, count, stream->position,
                                          wire_stamp(arena->shared, arena->settings.uses_tsc));
    stream->next = stream->batch;
    stream->end = stream->batch + decoded.words;
    stream->events += decoded.events;
    if (decoded.stop == DECODE_PADDING && left_in_lap <= available)
        advance(stream, stream->position + left_in_lap);
    else if (decoded.words)
        advance(stream, stream->position + decoded.words);
    else
        skip_damage(stream);
}

bool stream_refill(struct stream *stream)
{
    while (stream->next == stream->end && stream->position != stream->limit)
        read_batch(stream);
    lane_prefetch(stream->lane, stream->next, stream->end);
    return stream->next != stream->end;
}
