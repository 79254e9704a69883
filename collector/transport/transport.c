/*
 * A round reads the clock, then every ring's head, and merges the events stamped before that
 * reading. An event that is stamped but not yet published cannot have had any effect, so all that
 * an applied event depends on was published in time.
 */
#include "transport/transport.h"

#include "transport/stream.h"

#include <errno.h>

struct slot {
    struct wire_ring *ring; /* stays mapped from one owner to the next */
    struct stream *stream;
};

struct waiting {
    uint64_t stamp; /* of the stream's next event */
    struct stream *stream;
};

struct transport {
    struct arena *arena;
    struct processes *processes;
    uint32_t slots_used;
    struct slot slots[WIRE_MAX_RINGS];
    struct waiting heap[WIRE_MAX_RINGS];
    size_t waiting;
};

struct transport *transport_new(struct arena *arena, struct processes *processes)
{
    struct transport *transport = g_new0(struct transport, 1);
    transport->arena = arena;
    transport->processes = processes;
    return transport;
}

static void close_stream(struct slot *slot)
{
    lane_free(slot->stream->lane);
    g_clear_pointer(&slot->stream, g_free);
}

void transport_free(struct transport *transport)
{
    for (struct slot *slot = transport->slots; slot < transport->slots + transport->slots_used;
         slot++) {
        if (slot->stream)
            close_stream(slot);
        if (slot->ring)
            arena_unmap_ring(transport->arena, slot->ring);
    }
    g_free(transport);
}

void transport_release(struct transport *transport, uint32_t token)
{
    for (uint32_t index = 0; index < transport->slots_used; index++) {
        struct slot *slot = &transport->slots[index];
        if (!slot->stream || slot->stream->owner != token)
            continue;
        arena_free_ring(transport->arena, index, slot->ring, slot->stream->position);
        close_stream(slot);
    }
}

/* A thread seals its ring before it writes. One with events but no seal must be drained too. */
static void open_if_claimed(struct transport *transport, uint32_t index)
{
    struct arena *arena = transport->arena;
    struct slot *slot = &transport->slots[index];
    slot->ring = slot->ring ?: arena_map_ring(arena, index);
    if (!slot->ring) {
        run_gap(transport->processes->run, 0, "the collector could not map a thread's events: %s",
                g_strerror(errno));
        arena_resign(arena);
        return;
    }
    if (!slot->ring->head)
        return;
    uint32_t owner = arena->shared->owner[index];
    bool is_sealed = slot->ring->seal == wire_ring_seal(index, owner);
    struct stream *stream = slot->stream = g_malloc(sizeof *stream);
    stream->next = stream->end = stream->batch;
    stream->lane = lane_new(transport->processes, owner);
    stream->arena = arena;
    stream->ring = slot->ring;
    stream->index = index;
    stream->owner = owner;
    stream->position = stream->limit = stream->events = 0;
    if (!is_sealed)
        lane_lose_events(stream->lane);
}

static void sift_down(struct transport *transport, size_t at)
{
    struct waiting *heap = transport->heap, moving = heap[at];
    for (size_t child; (child = 2 * at + 1) < transport->waiting; at = child) {
        child += child + 1 < transport->waiting && heap[child + 1].stamp < heap[child].stamp;
        if (moving.stamp <= heap[child].stamp)
            break;
        heap[at] = heap[child];
    }
    heap[at] = moving;
}

static bool has_event_before(struct stream *stream, uint64_t stamp)
{
    return (stream->next != stream->end || stream_refill(stream)) && stream->next[1] < stamp;
}

static void merge(struct transport *transport, uint64_t before)
{
    struct waiting *heap = transport->heap;
    for (size_t at = transport->waiting / 2; at-- > 0;)
        sift_down(transport, at);
    while (transport->waiting) {
        uint64_t until = before - 1;
        for (size_t rival = 1; rival <= 2 && rival < transport->waiting; rival++)
            until = MIN(until, heap[rival].stamp);
        struct stream *stream = heap[0].stream;
        stream->next = lane_apply(stream->lane, stream->next, stream->end, until);
        if (has_event_before(stream, before))
            heap[0].stamp = stream->next[1];
        else
            heap[0] = heap[--transport->waiting];
        sift_down(transport, 0);
    }
}

double transport_round(struct transport *transport)
{
    struct arena *arena = transport->arena;
    struct run *run = transport->processes->run;
    uint64_t now = wire_stamp(arena->shared, arena->settings.uses_tsc);
    clock_set(&run->clock, now, wire_monotonic_ns());

    uint32_t used = atomic_load(&arena->shared->rings_used);
    transport->slots_used = MAX(transport->slots_used, MIN(used, arena->settings.ring_count));
    uint64_t most_words = 0;
    for (uint32_t index = 0; index < transport->slots_used; index++) {
        if (!transport->slots[index].stream)
            open_if_claimed(transport, index);
        struct stream *stream = transport->slots[index].stream;
        if (!stream)
            continue;
        uint64_t words = stream_begin_round(stream);
        most_words = MAX(most_words, words);
        if (has_event_before(stream, now))
            transport->heap[transport->waiting++] = (struct waiting){stream->next[1], stream};
    }
    merge(transport, now);

    for (uint32_t index = 0; index < transport->slots_used; index++) {
        struct stream *stream = transport->slots[index].stream;
        if (stream) {
            run->events += stream->events;
            stream->events = 0;
        }
    }
    atomic_fetch_add(&arena->shared->rounds, 1);
    return (double)(most_words * sizeof(uint64_t)) / (double)arena->settings.ring_bytes;
}
