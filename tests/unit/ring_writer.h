/* Writes events into an arena's ring as a recorded thread would, but publishes only when told. */
#ifndef TESTS_RING_WRITER_H
#define TESTS_RING_WRITER_H

#include "transport/arena.h"

#include <wire/event.h>

struct ring_writer {
    struct arena *arena;
    struct wire_ring *ring;
    uint64_t head;
};

struct ring_writer ring_writer_claim(struct arena *arena, uint32_t token);

/* Whether the largest event would fit, with the padding before it. */
bool ring_writer_has_room(const struct ring_writer *writer);

void ring_writer_put(struct ring_writer *writer, enum wire_kind kind, uint32_t stack,
                     const uint64_t *arguments, size_t count);
void ring_writer_publish(struct ring_writer *writer);

#endif
