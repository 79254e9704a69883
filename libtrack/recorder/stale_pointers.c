/* Keeps the set of heap pages, and spoils the words of a new block that point into it. */
#include "recorder/stale_pointers.h"

/* Going through all of a large block would commit pages that the program may never touch. */
enum { MOST_EXAMINED_BYTES = 4096 };

/* Deep enough for the allocator and for our functions that are given the block. */
enum { DEAD_FRAME_WORDS = 80 };

struct heap_pages heap_pages;

static bool make_region(uintptr_t address)
{
    intptr_t *distance = &heap_pages.distance[(address >> HEAP_REGION_SHIFT) % HEAP_REGIONS];
    if (__atomic_load_n(distance, __ATOMIC_RELAXED))
        return true;
    int saved_errno = errno;
    void *bits = system_map_private(sizeof heap_pages.none);
    if (bits && !__atomic_compare_exchange_n(distance, &(intptr_t){0},
                                             (intptr_t)bits - (intptr_t)heap_pages.none, false,
                                             __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        system_unmap(bits, sizeof heap_pages.none);
    errno = saved_errno;
    return bits;
}

void heap_pages_add(uintptr_t first, uintptr_t last)
{
    const uintptr_t within_word = ((uintptr_t)64 << HEAP_PAGE_SHIFT) - 1;
    for (; first <= last && make_region(first); first = (first | within_word) + 1) {
        uint64_t wanted = UINT64_MAX << (first >> HEAP_PAGE_SHIFT) % 64;
        if (last <= (first | within_word))
            wanted &= UINT64_MAX >> (63 - (last >> HEAP_PAGE_SHIFT) % 64);
        uint64_t *word = heap_pages_word(first);
        if (~__atomic_load_n(word, __ATOMIC_RELAXED) & wanted)
            __atomic_fetch_or(word, wanted, __ATOMIC_RELAXED);
    }
}

/*
 * The bit lies in the address's highest byte, so that the zeros above it remain: a string or a
 * small field may rely on them.
 */
ALWAYS_INLINE uint64_t spoiled(uint64_t word)
{
    const uint64_t in_high_heap = UINT64_C(1) << 46, in_low_heap = UINT64_C(1) << 31;
    uint64_t bit = (word >> HEAP_REGION_SHIFT) % HEAP_REGIONS ? in_high_heap : in_low_heap;
    return word ^ (bit & -heap_pages_contain(word));
}

void spoil_stale_pointers(void *block, size_t bytes)
{
    uint64_t *word = block;
    uint64_t *end =
        word + (bytes < MOST_EXAMINED_BYTES ? bytes : MOST_EXAMINED_BYTES) / sizeof *word;
    for (; word < end; word++)
        *word = spoiled(*word);
}

void wipe_dead_frames(void)
{
    volatile uint64_t frames[DEAD_FRAME_WORDS];
    for (size_t i = 0; i < LENGTH_OF(frames); i++)
        frames[i] = 0;
}
