/* Chooses heap blocks by their size, and remembers them so that other frees cost no event. */
#include "recorder/sampling.h"

#include "recorder/hooks/next.h"
#include "recorder/send.h"

enum { BUCKET_BLOCKS = 8 };
enum { OVERFLOWED = 0x80 }; /* in a count: a sample did not fit, so any free may be its free */

struct sampling sampling;
THREAD_LOCAL uint64_t sampling_draw;

static _Alignas(64) _Atomic uint64_t samples[1 << SAMPLE_BUCKET_BITS][BUCKET_BLOCKS];

void sampling_note_nested_call(void)
{
    if (sampling.shortcut != SHORTCUT_BARRED)
        sampling.shortcut = SHORTCUT_BARRED;
}

static bool exchange_sample(uint64_t block, uint64_t from, uint64_t to)
{
    _Atomic uint64_t *bucket = samples[sampling_bucket(block)];
    for (int i = 0; i < BUCKET_BLOCKS; i++) {
        uint64_t expected = from;
        if (atomic_load_explicit(&bucket[i], memory_order_relaxed) == from &&
            atomic_compare_exchange_strong(&bucket[i], &expected, to))
            return true;
    }
    return false;
}

static bool is_chosen(uint64_t bytes)
{
    if (!sampling_draw)
        sampling_draw = mix((uintptr_t)&sampling_draw ^ wire_monotonic_ns()) | 1;
    uint64_t weight = wire_sample_weight(bytes, arena.settings.heap_sample_bytes);
    bool is_low = sampling_draw <= UINT64_MAX >> __builtin_ctzll(weight);
    sampling_draw_again();
    return is_low;
}

/* An allocator that is hooked where it lies would see a skipped call a second time. */
static void open_shortcut(void)
{
    uint64_t interval = arena.settings.heap_sample_bytes;
    if (sampling.shortcut != SHORTCUT_CLOSED || next.own_allocators || session.is_attached ||
        interval < 2)
        return;
    sampling.draw_shift = (uint8_t)(__builtin_clzll(interval) + 1);
    atomic_compare_exchange_strong(&sampling.shortcut, &(uint8_t){SHORTCUT_CLOSED}, SHORTCUT_OPEN);
}

static __attribute__((noinline)) void send_sample(uint64_t block, uint64_t bytes, const void *frame)
{
    _Atomic uint8_t *count = &sampling.counts[sampling_bucket(block)];
    if (exchange_sample(block, 0, block))
        ++*count;
    else
        *count |= OVERFLOWED;
    open_shortcut();
    send_call(WIRE_ALLOC, &(struct wire_call){.argument = {block, bytes}}, frame);
}

static __attribute__((noinline)) void send_free_if_sampled(uint64_t block, const void *frame)
{
    _Atomic uint8_t *count = &sampling.counts[sampling_bucket(block)];
    if (exchange_sample(block, block, 0))
        --*count;
    else if (!(*count & OVERFLOWED))
        return;
    send_call(WIRE_FREE, &(struct wire_call){.argument = {block}}, frame);
}

/* A realloc is sampled as a free and an allocation. */
void sampling_send_block(enum wire_kind kind, uint64_t block, uint64_t bytes, const void *frame)
{
    if (!block) {
        sampling_draw_again(); /* the shortcut may have left a low one for this call */
    } else if (kind == WIRE_FREE || kind == WIRE_REALLOC_BEGIN) {
        if (UNLIKELY(sampling.counts[sampling_bucket(block)]))
            send_free_if_sampled(block, frame);
    } else if (UNLIKELY(is_chosen(bytes))) {
        send_sample(block, bytes, frame);
    }
}
