/* Keeps the set of heap pages, and spoils the words of a new block that point into it. */
#include "recorder/stale_pointers.h"

#include "recorder/room.h"
#include "recorder/scan.h"

#include <stdatomic.h>
#include <stdlib.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

/*
 * Going through all of every large block would take far longer than allocating it. So what lies
 * past the head is paid from an allowance, to which each large block adds a little.
 */
enum { FIRST_ALLOWANCE = 2 << 20, EARNED_BYTES = 1024, MOST_BYTES = 256 << 10 };

static THREAD_LOCAL size_t spent_bytes;

/* Deep enough for the allocator and for our functions that are given the block. */
enum { DEAD_FRAME_WORDS = 80 };

struct heap_pages heap_pages;

/*
 * Two spans enclose all heap pages, and show at a glance that most words point to none: one among
 * the libraries and other mappings, and one far from them, as around the program's break. They
 * count in steps of 64 KiB, which fit 32 bits. Adding INT32_MIN to both members makes their test a
 * signed comparison, the only kind that SSE2 has.
 */
enum { STEP_SHIFT = 16, NEAR_SHIFT = 40 };

#define SIGN UINT32_C(0x80000000)

static union span {
    struct {
        uint32_t first, steps;
    };
    uint64_t both;
} spans[2] = {{{SIGN, SIGN}}, {{SIGN, SIGN}}};

static void widen_span(uintptr_t address)
{
    bool is_near = labs((intptr_t)(address - (uintptr_t)spans)) >> NEAR_SHIFT == 0;
    uint32_t step = (uint32_t)(address >> STEP_SHIFT);
    union span old = {.both = __atomic_load_n(&spans[is_near].both, __ATOMIC_RELAXED)}, wider;
    do {
        uint32_t first = old.steps == SIGN ? step : old.first - SIGN;
        uint32_t last = old.steps == SIGN ? step : first + old.steps - SIGN - 1;
        first = step < first ? step : first;
        last = step > last ? step : last;
        wider = (union span){{first + SIGN, last - first + 1 + SIGN}};
    } while (!__atomic_compare_exchange_n(&spans[is_near].both, &old.both, wider.both, true,
                                          __ATOMIC_RELAXED, __ATOMIC_RELAXED));
}

static bool make_region(uintptr_t address)
{
    intptr_t *distance = &heap_pages.distance[(address >> HEAP_REGION_SHIFT) % HEAP_REGIONS];
    if (__atomic_load_n(distance, __ATOMIC_RELAXED))
        return true;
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
        if (!(~__atomic_load_n(word, __ATOMIC_RELAXED) & wanted))
            continue;
        widen_span(first);
        widen_span(last < (first | within_word) ? last : first | within_word);
        added += (size_t)__builtin_popcountll(wanted &
                                              ~__atomic_fetch_or(word, wanted, __ATOMIC_RELAXED));
    }
    if (added)
        scan_at_growth(added);
}

/*
 * The bit lies in the address's highest byte, so that the zeros above it remain: a string or a
 * small field may rely on them.
 */
ALWAYS_INLINE void spoil(uint64_t *word)
{
    const uint64_t in_high_heap = UINT64_C(1) << 46, in_low_heap = UINT64_C(1) << 31;
    if (heap_pages_contain(*word))
        *word ^= (*word >> HEAP_REGION_SHIFT) % HEAP_REGIONS ? in_high_heap : in_low_heap;
}

typedef uint64_t word_pair __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint32_t four_steps __attribute__((vector_size(16)));
typedef int32_t four_signed __attribute__((vector_size(16)));
enum { RUN_WORDS = 4 };

/* Each member of both spans, four times over. */
struct bounds {
    four_steps first[2], steps[2];
};

ALWAYS_INLINE struct bounds read_bounds(void)
{
    four_steps both = (four_steps)(word_pair){__atomic_load_n(&spans[0].both, __ATOMIC_RELAXED),
                                              __atomic_load_n(&spans[1].both, __ATOMIC_RELAXED)};
    return (struct bounds){{__builtin_shufflevector(both, both, 0, 0, 0, 0),
                            __builtin_shufflevector(both, both, 2, 2, 2, 2)},
                           {__builtin_shufflevector(both, both, 1, 1, 1, 1),
                            __builtin_shufflevector(both, both, 3, 3, 3, 3)}};
}

/* A bit for each word of the run that points into a span. */
ALWAYS_INLINE unsigned find_suspects(const uint64_t *run, const struct bounds *bounds)
{
    const word_pair *pairs = (const word_pair *)run;
    four_steps steps = __builtin_shufflevector((four_steps)(pairs[0] >> STEP_SHIFT),
                                               (four_steps)(pairs[1] >> STEP_SHIFT), 0, 2, 4, 6);
    four_signed within = ((four_signed)(steps - bounds->first[0]) < (four_signed)bounds->steps[0]) |
                         ((four_signed)(steps - bounds->first[1]) < (four_signed)bounds->steps[1]);
#ifdef __x86_64__
    return (unsigned)_mm_movemask_ps((__m128)within);
#else
    within &= (four_signed){1, 2, 4, 8};
    return (unsigned)(within[0] | within[1] | within[2] | within[3]);
#endif
}

/* Spoiling a word twice does nothing more, so the last run may overlap the one before. */
ALWAYS_INLINE void spoil_words(uint64_t *words, size_t count)
{
    if (count < RUN_WORDS) {
        for (size_t i = 0; i < count; i++)
            spoil(words + i);
        return;
    }
    struct bounds bounds = read_bounds();
    for (uint64_t *run = words, *last = words + count - RUN_WORDS;;
         run = run + RUN_WORDS < last ? run + RUN_WORDS : last) {
        for (unsigned left = find_suspects(run, &bounds); left; left &= left - 1)
            spoil(run + (unsigned)__builtin_ctz(left));
        if (run == last)
            return;
    }
}

/* Past the head it reads only pages that have held a block, so it commits nothing. */
static __attribute__((noinline)) void spoil_large(uint64_t *block, size_t bytes)
{
    const uintptr_t within_page = ((uintptr_t)1 << HEAP_PAGE_SHIFT) - 1;
    spoil_words(block, SPOILED_HEAD_BYTES / sizeof *block);
    spent_bytes -= spent_bytes < EARNED_BYTES ? spent_bytes : EARNED_BYTES;
    bytes = bytes < MOST_BYTES ? bytes : MOST_BYTES;
    if (spent_bytes + bytes > FIRST_ALLOWANCE)
        return;
    uint64_t *end = block + bytes / sizeof *block;
    for (uint64_t *word = block + SPOILED_HEAD_BYTES / sizeof *block, *stop; word < end;
         word = stop) {
        stop = (uint64_t *)(((uintptr_t)word | within_page) + 1);
        stop = stop < end ? stop : end;
        spent_bytes += sizeof *word;
        if (!heap_pages_contain((uintptr_t)word))
            continue;
        spent_bytes += (size_t)(stop - word) * sizeof *word;
        spoil_words(word, (size_t)(stop - word));
    }
}

void spoil_stale_pointers(void *block, size_t bytes)
{
    if (LIKELY(bytes <= SPOILED_HEAD_BYTES))
        spoil_words(block, bytes / sizeof(uint64_t));
    else
        spoil_large(block, bytes);
}

void wipe_dead_frames(void)
{
    volatile uint64_t frames[DEAD_FRAME_WORDS];
    for (size_t i = 0; i < LENGTH_OF(frames); i++)
        frames[i] = 0;
}
