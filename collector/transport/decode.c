/* The wire decoder. */
#include "transport/decode.h"

static bool has_its_shape(const uint64_t *event)
{
    uint64_t header = *event;
    struct wire_shape shape = wire_shapes[wire_kind_of(header)];
    size_t words = wire_words_of(header);
    if (!shape.known || wire_kind_of(header) == WIRE_PADDING || words < wire_fixed_words(header))
        return false;
    if (wire_kind_of(header) == WIRE_FRAMES)
        return !wire_texts_of(header) && words <= WIRE_HEADER_WORDS + WIRE_MAX_FRAMES;
    if (!wire_texts_of(header))
        return words == wire_fixed_words(header);
    const char *text[2];
    return shape.traits & WIRE_TEXT && wire_split_texts(event, text);
}

static inline __attribute__((always_inline)) bool is_sealed(const uint64_t *event, size_t words,
                                                            uint64_t position)
{
    return wire_seal(*event, event + 1, words - 1, position) == *event;
}

/* Nearly every event is one of these two, and a constant length unrolls the check. */
static size_t check_common(const uint64_t *event, uint64_t position)
{
    enum { FREE_WORDS = WIRE_HEADER_WORDS + 1, ALLOC_WORDS = WIRE_HEADER_WORDS + 2 };
    if ((uint32_t)*event == wire_header(WIRE_ALLOC, 0, ALLOC_WORDS, 0))
        return is_sealed(event, ALLOC_WORDS, position) ? ALLOC_WORDS : 0;
    if ((uint32_t)*event == wire_header(WIRE_FREE, 0, FREE_WORDS, 0))
        return is_sealed(event, FREE_WORDS, position) ? FREE_WORDS : 0;
    return 0;
}

/* Gives the event's length, or 0 and why there is none. */
static size_t check_any(const uint64_t *event, size_t available, uint64_t position,
                        enum decode_stop *stop)
{
    size_t words = wire_words_of(*event);
    if (*event == wire_seal(wire_header(WIRE_PADDING, 0, 1, 0), NULL, 0, position))
        *stop = DECODE_PADDING;
    else if (words > available && words <= WIRE_MAX_WORDS)
        *stop = DECODE_NEEDS_MORE;
    else if (words > WIRE_MAX_WORDS || !has_its_shape(event) || !is_sealed(event, words, position))
        *stop = DECODE_DAMAGED;
    else
        return words;
    return 0;
}

struct decoded decode_check(uint64_t *words, size_t count, uint64_t position, uint64_t latest_stamp)
{
    size_t done = 0, events = 0;
    enum decode_stop stop = DECODE_NEEDS_MORE;
    while (done < count) {
        uint64_t *event = words + done;
        size_t length =
            count - done >= WIRE_HEADER_WORDS + 2 ? check_common(event, position + done) : 0;
        if (!length)
            length = check_any(event, count - done, position + done, &stop);
        if (!length)
            break;
        if (event[1] > latest_stamp)
            event[1] = latest_stamp;
        done += length;
        events++;
    }
    return (struct decoded){done, events, stop};
}
