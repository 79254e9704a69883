/*
 * A new block still holds the pointers of whoever had its memory before, and those would hide
 * leaks. Each is changed by one bit so that it leads nowhere. All else stays, so a program that
 * reads what it never set finds what it would find alone.
 */
#ifndef RECORDER_STALE_POINTERS_H
#define RECORDER_STALE_POINTERS_H

#include "recorder/system.h"

#include <stddef.h>

enum {
    SPOILED_HEAD_BYTES = 4096, /* of every block */
    HEAP_PAGE_SHIFT = 12,
    HEAP_REGION_SHIFT = 32,
    HEAP_REGIONS = 1 << 16, /* the bits above are a tag */
    HEAP_REGION_WORDS = 1 << (HEAP_REGION_SHIFT - HEAP_PAGE_SHIFT - 6),
};

/* A bit for each page that ever held a block. */
extern INTERNAL struct heap_pages {
    /* From `none` to each region's bits, so that a region without any needs no branch. */
    intptr_t distance[HEAP_REGIONS];
    uint64_t none[HEAP_REGION_WORDS];
    bool is_kept; /* only if the process is scanned */
} heap_pages;

void heap_pages_add(uintptr_t first, uintptr_t last);
void spoil_stale_pointers(void *block, size_t bytes);

/* Clears what the caller's callees left on the stack, where the program's next frames will lie. */
void wipe_dead_frames(void);

ALWAYS_INLINE uint64_t *heap_pages_word(uint64_t address)
{
    intptr_t distance = __atomic_load_n(
        &heap_pages.distance[(address >> HEAP_REGION_SHIFT) % HEAP_REGIONS], __ATOMIC_RELAXED);
    return (uint64_t *)((uintptr_t)heap_pages.none + (uintptr_t)distance) +
           ((uint32_t)address >> HEAP_PAGE_SHIFT) / 64;
}

ALWAYS_INLINE bool heap_pages_contain(uint64_t address)
{
    uint64_t bits = __atomic_load_n(heap_pages_word(address), __ATOMIC_RELAXED);
    return bits >> (address >> HEAP_PAGE_SHIFT) % 64 & 1;
}

/* False if note_heap_block has nothing to do. */
ALWAYS_INLINE bool heap_pages_may_lack(const void *block, size_t bytes)
{
    uintptr_t start = (uintptr_t)block;
    return LIKELY(heap_pages.is_kept) &&
           UNLIKELY((start ^ (start + bytes)) >> HEAP_PAGE_SHIFT || !heap_pages_contain(start));
}

/* For every block that the program gets. It may wait for the collector, so not in mid-realloc. */
ALWAYS_INLINE void note_heap_block(const void *block, size_t bytes)
{
    if (heap_pages_may_lack(block, bytes))
        heap_pages_add((uintptr_t)block, (uintptr_t)block + bytes - (bytes != 0));
}

ALWAYS_INLINE void prefetch_for_spoiling(const char *block, size_t bytes)
{
    enum { LINE_BYTES = 64 };
    if (UNLIKELY(bytes > 2 * LINE_BYTES) && heap_pages.is_kept)
        for (size_t at = LINE_BYTES; at < bytes && at < SPOILED_HEAD_BYTES; at += LINE_BYTES)
            __builtin_prefetch(block + at);
    __builtin_prefetch(block + bytes - 1);
}

/* For a block whose contents are not defined. */
ALWAYS_INLINE void spoil_if_scanned(void *block, size_t bytes)
{
    if (LIKELY(heap_pages.is_kept))
        spoil_stale_pointers(block, bytes);
}

#endif
