/* A second, plain implementation of the recorder's side of a ring. */
#include "ring_writer.h"

#include <string.h>

enum { ROOM_WORDS = 64 };

struct ring_writer ring_writer_claim(struct arena *arena, uint32_t token)
{
    uint32_t index = arena->shared->rings_used++;
    struct wire_ring *ring = arena_map_ring(arena, index);
    arena->shared->owner[index] = token;
    ring->seal = wire_ring_seal(index, token);
    return (struct ring_writer){arena, ring, 0};
}

static uint64_t capacity_of(const struct ring_writer *writer)
{
    return writer->arena->settings.ring_bytes / sizeof(uint64_t);
}

bool ring_writer_has_room(const struct ring_writer *writer)
{
    return writer->head - writer->ring->tail + ROOM_WORDS <= capacity_of(writer);
}

void ring_writer_put(struct ring_writer *writer, enum wire_kind kind, uint32_t stack,
                     const uint64_t *arguments, size_t count)
{
    size_t words = WIRE_HEADER_WORDS + count;
    uint64_t offset = writer->head % capacity_of(writer);
    if (offset + words > capacity_of(writer)) {
        writer->ring->words[offset] =
            wire_seal(wire_header(WIRE_PADDING, 0, 1, 0), NULL, 0, writer->head);
        writer->head += capacity_of(writer) - offset;
        offset = 0;
    }
    uint64_t *event = writer->ring->words + offset;
    event[1] = wire_stamp(writer->arena->shared, writer->arena->settings.uses_tsc);
    if (count)
        memcpy(event + WIRE_HEADER_WORDS, arguments, count * sizeof *arguments);
    event[0] = wire_seal(wire_header(kind, 0, words, stack), event + 1, words - 1, writer->head);
    writer->head += words;
}

void ring_writer_publish(struct ring_writer *writer)
{
    writer->ring->head = writer->head;
}
