/* Keeps the set of heap pages, and spoils the words of a new block that point into it. */
#include "recorder/stale_pointers.h"

#include "recorder/room.h"
#include "recorder/scan.h"

#include <stdatomic.h>

/*
 * Going through all of every large block would take far longer than allocating it. So what lies
 * past the head is paid from an allowance, to which each large block adds a little.
 */
enum { HEAD_BYTES = 4096, FIRST_ALLOWANCE = 2 << 20, EARNED_BYTES = 1024, MOST_BYTES = 256 << 10 };

static THREAD_LOCAL size_t spent_bytes;

/* Deep enough for the allocator and for our functions that are given the block. */
enum { DEAD_FRAME_WORDS = 80 };

struct heap_pages heap_pages;

/* The numbers of the lowest and the highest region with a block, plus and minus one. */
static _Atomic int32_t below_regions = HEAP_REGIONS, above_regions = -1;

static void widen_regions(int32_t region)
{
    for (int32_t seen = below_regions;
         seen >= region && !atomic_compare_exchange_weak(&below_regions, &seen, region - 1);) {
    }
    for (int32_t seen = above_regions;
         seen <= region && !atomic_compare_exchange_weak(&above_regions, &seen, region + 1);) {
    }
}

static bool make_region(uintptr_t address)
{
    intptr_t *distance = &heap_pages.distance[(address >> HEAP_REGION_SHIFT) % HEAP_REGIONS];
    if (__atomic_load_n(distance, __ATOMIC_RELAXED))
        return true;
    widen_regions((int32_t)((address >> HEAP_REGION_SHIFT) % HEAP_REGIONS));
    int saved_errno = errno;
    void *bits = room_map_lasting(sizeof heap_pages.none);
    /* If another thread was quicker, these bits stay untouched. */
    if (bits)
        __atomic_compare_exchange_n(distance, &(intptr_t){0},
                                    (intptr_t)bits - (intptr_t)heap_pages.none, false,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    errno = saved_errno;
    return bits;
}

void heap_pages_add(uintptr_t first, uintptr_t last)
{
    const uintptr_t within_word = ((uintptr_t)64 << HEAP_PAGE_SHIFT) - 1;
    size_t added = 0;
    for (; first <= last && make_region(first); first = (first | within_word) + 1) {
        uint64_t wanted = UINT64_MAX << (first >> HEAP_PAGE_SHIFT) % 64;
        if (last <= (first | within_word))
            wanted &= UINT64_MAX >> (63 - (last >> HEAP_PAGE_SHIFT) % 64);
        uint64_t *word = heap_pages_word(first);
        if (~__atomic_load_n(word, __ATOMIC_RELAXED) & wanted)
            added += (size_t)__builtin_popcountll(
                wanted & ~__atomic_fetch_or(word, wanted, __ATOMIC_RELAXED));
    }
    if (added)
        scan_at_growth(added);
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

typedef int32_t halves __attribute__((vector_size(16), aligned(4), may_alias));
enum { RUN_WORDS = 8 };

/* Most memory holds no pointers, and a few vector instructions show that for a run of words. */
ALWAYS_INLINE bool may_have_pointers(const uint64_t *run, int32_t below, int32_t above)
{
    const halves *pairs = (const halves *)run;
    halves any = {0};
#pragma GCC unroll 2
    for (size_t i = 0; i < RUN_WORDS / 2; i += 2) {
        halves high =
            __builtin_shufflevector(pairs[i], pairs[i + 1], 1, 3, 5, 7) & (HEAP_REGIONS - 1);
        halves low = __builtin_shufflevector(pairs[i], pairs[i + 1], 0, 2, 4, 6);
        any |= (high > below) & (high < above) & ~((high | low) == 0);
    }
    uint64_t words[2];
    __builtin_memcpy(words, &any, sizeof words);
    return words[0] | words[1];
}

/* Reads only pages that have held a block, and writes only what changes, so it commits nothing. */
static __attribute__((noinline)) void spoil_past_head(uint64_t *block, size_t bytes)
{
    const uintptr_t within_page = ((uintptr_t)1 << HEAP_PAGE_SHIFT) - 1;
    spent_bytes -= spent_bytes < EARNED_BYTES ? spent_bytes : EARNED_BYTES;
    bytes = bytes < MOST_BYTES ? bytes : MOST_BYTES;
    if (spent_bytes + bytes > FIRST_ALLOWANCE)
        return;
    uint64_t *end = block + bytes / sizeof *block;
    for (uint64_t *word = block + HEAD_BYTES / sizeof *block, *stop; word < end; word = stop) {
        stop = (uint64_t *)(((uintptr_t)word | within_page) + 1);
        stop = stop < end ? stop : end;
        spent_bytes += sizeof *word;
        if (!heap_pages_contain((uintptr_t)word))
            continue;
        spent_bytes += (size_t)(stop - word) * sizeof *word;
        for (; word < stop; word++)
            if (heap_pages_contain(*word))
                *word = spoiled(*word);
    }
}

void spoil_stale_pointers(void *block, size_t bytes)
{
    uint64_t *word = block;
    uint64_t *end = word + (bytes < HEAD_BYTES ? bytes : HEAD_BYTES) / sizeof *word;
    int32_t below = atomic_load_explicit(&below_regions, memory_order_relaxed);
    int32_t above = atomic_load_explicit(&above_regions, memory_order_relaxed);
    while (word < end) {
        uint64_t *stop = end - word < RUN_WORDS ? end : word + RUN_WORDS;
        if (stop - word == RUN_WORDS && !may_have_pointers(word, below, above))
            word = stop;
        for (; word < stop; word++)
            *word = spoiled(*word);
    }
    if (UNLIKELY(bytes > HEAD_BYTES))
        spoil_past_head(block, bytes);
}

void wipe_dead_frames(void)
{
    volatile uint64_t frames[DEAD_FRAME_WORDS];
    for (size_t i = 0; i < LENGTH_OF(frames); i++)
        frames[i] = 0;
}
