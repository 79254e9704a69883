/* Reads one ring, a batch at a time, into memory that the program cannot reach. */
#ifndef COLLECTOR_STREAM_H
#define COLLECTOR_STREAM_H

#include "processes/lane.h"
#include "transport/arena.h"

#include <wire/event.h>

enum { STREAM_BATCH_WORDS = 2048 };
_Static_assert(STREAM_BATCH_WORDS >= (int)WIRE_MAX_WORDS, "any event must fit");

struct stream {
    const uint64_t *next, *end; /* the checked events that wait in `batch` */
    struct lane *lane;
    struct arena *arena;
    struct wire_ring *ring;
    uint32_t index, owner;
    uint64_t position; /* all before it has been copied */
    uint64_t limit;    /* the head when the round began */
    uint64_t events;
    uint64_t batch[STREAM_BATCH_WORDS];
};

/* Takes in what has been published so far, and gives its length in words. */
uint64_t stream_begin_round(struct stream *stream);

/* Replaces a batch that is used up. False if this round has no more events. */
bool stream_refill(struct stream *stream);

#endif
