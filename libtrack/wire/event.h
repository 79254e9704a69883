/* How an event is laid out in a ring: a header word, a stamp, its arguments and its strings. */
#ifndef WIRE_EVENT_H
#define WIRE_EVENT_H

#include "kinds.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    WIRE_HEADER_WORDS = 2,
    WIRE_MAX_TEXT_BYTES = 4096, /* with its terminator */
    WIRE_MAX_FRAMES = 512,
    WIRE_MAX_WORDS = WIRE_HEADER_WORDS + WIRE_MAX_ARGUMENTS + 2 * WIRE_MAX_TEXT_BYTES / 8,
    WIRE_STACK_LIMIT = 1 << 16, /* stack ids belong to one ring; 0 is none */
};

struct wire_shape {
    bool known;
    uint8_t arguments;
    uint8_t traits;
};

extern const struct wire_shape wire_shapes[WIRE_KIND_LIMIT];

/* Bit N of `texts` says that string N is present. The top 16 bits are left for the check. */
static inline uint64_t wire_header(enum wire_kind kind, unsigned texts, size_t words,
                                   uint32_t stack)
{
    return kind | texts << 8 | (uint64_t)words << 16 | (uint64_t)stack << 32;
}

static inline enum wire_kind wire_kind_of(uint64_t header)
{
    return (enum wire_kind)(header & 0xff);
}

static inline unsigned wire_texts_of(uint64_t header)
{
    return header >> 8 & 0xff;
}

static inline size_t wire_words_of(uint64_t header)
{
    return header >> 16 & 0xffff;
}

static inline uint32_t wire_stack_of(uint64_t header)
{
    return header >> 32 & 0xffff;
}

/* How long an event is without its strings or frames. */
static inline size_t wire_fixed_words(uint64_t header)
{
    return WIRE_HEADER_WORDS + (size_t)wire_shapes[wire_kind_of(header)].arguments;
}

/* Finds an event's strings, NULL for those that are absent. False if one has no end. */
bool wire_split_texts(const uint64_t *event, const char *text[2]);

/*
 * An event's check is made in three steps. It covers the event's position, so that neither a stray
 * write nor what the last lap left in the ring passes for an event.
 */
#define WIRE_CHECK_BITS ((uint64_t)0xffff << 48)

static inline uint64_t wire_check_begin(uint64_t header, uint64_t position)
{
    return (header & ~WIRE_CHECK_BITS) + position + 1;
}

static inline uint64_t wire_check_add(uint64_t sum, uint64_t word)
{
    return (sum << 13 | sum >> 51) + word;
}

/* Gives the header with its check filled in. */
static inline uint64_t wire_check_end(uint64_t header, uint64_t sum)
{
    return (header & ~WIRE_CHECK_BITS) | (sum * 0x9e3779b97f4a7c15U & WIRE_CHECK_BITS);
}

static inline uint64_t wire_seal(uint64_t header, const uint64_t *rest, size_t rest_words,
                                 uint64_t position)
{
    uint64_t sum = wire_check_begin(header, position);
    for (size_t i = 0; i < rest_words; i++)
        sum = wire_check_add(sum, rest[i]);
    return wire_check_end(header, sum);
}

/* A block of this size is sampled one time in so many, and then stands for that many. */
static inline uint64_t wire_sample_weight(uint64_t bytes, uint64_t sample_bytes)
{
    if (bytes >= sample_bytes)
        return 1;
    return (uint64_t)1 << (__builtin_clzll(bytes | 1) - __builtin_clzll(sample_bytes));
}

/* A size that the program states. One beyond all memory, such as a failed ftell's, is unknown. */
static inline uint64_t wire_stated_bytes(uint64_t bytes)
{
    return bytes >> 44 ? 0 : bytes;
}

#endif
