/* Checks the words that a thread wrote. Whatever passes is safe to apply. */
#ifndef COLLECTOR_DECODE_H
#define COLLECTOR_DECODE_H

#include <wire/event.h>

enum decode_stop {
    DECODE_NEEDS_MORE, /* the words ran out, perhaps inside an event */
    DECODE_PADDING,    /* the rest of the ring's lap holds nothing */
    DECODE_DAMAGED,
};

struct decoded {
    size_t words, events; /* that are whole and sound */
    enum decode_stop stop;
};

/*
 * `words` is a private copy of the ring from `position` on. Stamps are lowered to `latest_stamp`,
 * since one from the future would hold up its ring for ever.
 */
struct decoded decode_check(uint64_t *words, size_t count, uint64_t position,
                            uint64_t latest_stamp);

#endif
