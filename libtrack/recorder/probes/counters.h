/*
 * Learns where a program's objects keep their count, by watching what its retain function changes.
 * Without the count, an object that starts at 1 and leaks would look balanced.
 */
#ifndef RECORDER_PROBES_COUNTERS_H
#define RECORDER_PROBES_COUNTERS_H

#include "recorder/system.h"
#include "wire/probe.h"

enum {
    COUNTER_ATTEMPTS = 64,
    COUNTER_NUMBERS = 1 << 14,
    COUNTER_PAGE_BYTES = 4096,
    COUNTER_KNOWN_PAGES = 1 << 15
};

struct counter {
    _Atomic bool is_known;
    _Atomic unsigned attempts;
    _Atomic unsigned numbers; /* retains of what was no address, and so could teach nothing */
    int offset;
};

extern struct counter counters[WIRE_MAX_TYPES];

/* The numbers of pages in which a count has been read, each in the slot of its lowest bits. */
extern _Atomic uint64_t counter_pages[COUNTER_KNOWN_PAGES];

/* One look at an object from before a retain to after it. */
struct counter_lesson {
    size_t counter;
    uint64_t object;
    const void *call;
};

/* These take a counter_lesson, and may use any register. */
void counter_look_before(void *lesson);
void counter_look_after(void *lesson);

/* For a page that may not be there: a number can look like an address. */
bool counter_read_slowly(uint64_t address, uint64_t *value);

ALWAYS_INLINE bool counter_is_learning(size_t number)
{
    return !counters[number].is_known && counters[number].attempts < COUNTER_ATTEMPTS &&
           counters[number].numbers < COUNTER_NUMBERS;
}

/* What is not a plain pointer may be an id or a tagged value, which retain does not follow. */
ALWAYS_INLINE bool counter_may_follow(uint64_t object)
{
    return object % sizeof(uint32_t) == 0 && object >= 1 << 16 && object >> 47 == 0;
}

/* Gives only the low 16 bits, since flags may follow them. */
ALWAYS_INLINE bool counter_read(size_t number, uint64_t object, uint64_t *value)
{
    if (!counters[number].is_known || !counter_may_follow(object))
        return false;
    uint64_t address = object + (uint64_t)counters[number].offset;
    uint64_t page = address / COUNTER_PAGE_BYTES;
    uint64_t known =
        atomic_load_explicit(&counter_pages[page % COUNTER_KNOWN_PAGES], memory_order_relaxed);
    if (UNLIKELY(known != page || (address ^ object) >= COUNTER_PAGE_BYTES))
        return counter_read_slowly(address, value);
    *value = *(const volatile uint16_t *)address;
    return true;
}

#endif
