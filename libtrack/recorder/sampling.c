/* Chooses heap blocks by their size, and remembers them so that other frees cost no event. */
#include "recorder/sampling.h"

#include "recorder/send.h"

enum { BUCKET_BITS = 13, BUCKET_BLOCKS = 8 };

static _Alignas(64) _Atomic uint64_t samples[1 << BUCKET_BITS][BUCKET_BLOCKS];
/* For each bucket. Nearly every free ends here, in an array that stays cached. */
static _Atomic uint8_t sample_counts[1 << BUCKET_BITS];
/* Once a sample did not fit, any free may be its free. */
static _Atomic bool overflowed;
static THREAD_LOCAL uint64_t random_state;

static size_t bucket_of(uint64_t block)
{
    return mix(block) >> (64 - BUCKET_BITS);
}

static bool exchange_sample(uint64_t block, uint64_t from, uint64_t to)
{
    _Atomic uint64_t *bucket = samples[bucket_of(block)];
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
    uint64_t state = random_state ?: mix((uintptr_t)&random_state ^ wire_monotonic_ns()) | 1;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    random_state = state;
    return (mix(state) >> 16 & (wire_sample_weight(bytes, arena.settings.heap_sample_bytes) - 1)) ==
           0;
}

static __attribute__((noinline)) void send_sample(uint64_t block, uint64_t bytes, const void *frame)
{
    if (exchange_sample(block, 0, block))
        sample_counts[bucket_of(block)]++;
    else
        overflowed = true;
    send_call(WIRE_ALLOC, &(struct wire_call){.argument = {block, bytes}}, frame);
}

static __attribute__((noinline)) void send_free_if_sampled(uint64_t block, const void *frame)
{
    if (exchange_sample(block, block, 0))
        sample_counts[bucket_of(block)]--;
    else if (!overflowed)
        return;
    send_call(WIRE_FREE, &(struct wire_call){.argument = {block}}, frame);
}

/* A realloc is sampled as a free and an allocation. */
void sampling_send_block(enum wire_kind kind, uint64_t block, uint64_t bytes, const void *frame)
{
    if (!block)
        return;
    if (kind == WIRE_FREE || kind == WIRE_REALLOC_BEGIN) {
        if (UNLIKELY(sample_counts[bucket_of(block)] || overflowed))
            send_free_if_sampled(block, frame);
    } else if (UNLIKELY(is_chosen(bytes))) {
        send_sample(block, bytes, frame);
    }
}
