/* The cheaper levels, which record some objects and some heap blocks. */
#ifndef RECORDER_SAMPLING_H
#define RECORDER_SAMPLING_H

#include "recorder/arena.h"
#include "recorder/system.h"
#include "wire/kinds.h"

/* Depends on the name alone, so all events of a chosen object are kept, on every thread. */
static inline bool sampling_wants_object(uint64_t name)
{
    uint64_t hash = mix(name);
    return mix(hash ^ hash >> 32) <= arena.settings.object_threshold;
}

enum { SAMPLE_BUCKET_BITS = 13 };

/*
 * With the shortcut, hooks jump straight to the allocator with a block that is no sample. They then
 * cannot tell a nested call, and would draw twice for it. So the first that is seen bars it.
 */
enum shortcut { SHORTCUT_CLOSED, SHORTCUT_OPEN, SHORTCUT_BARRED };

extern INTERNAL struct sampling {
    _Atomic uint8_t shortcut;
    uint8_t draw_shift; /* leaves a number below the sampling interval */
    /* For each bucket. Nearly every free ends here, in an array that stays cached. */
    _Atomic uint8_t counts[1 << SAMPLE_BUCKET_BITS];
} sampling;

/* Its high bits decide about the thread's next block. 0 until that has been sent. */
extern THREAD_LOCAL uint64_t sampling_draw;

ALWAYS_INLINE void sampling_draw_again(void)
{
    sampling_draw *= UINT64_C(0xd1342543de82ef95);
}

ALWAYS_INLINE size_t sampling_bucket(uint64_t block)
{
    return mix(block) >> (64 - SAMPLE_BUCKET_BITS);
}

ALWAYS_INLINE bool sampling_has_shortcut(void)
{
    return atomic_load_explicit(&sampling.shortcut, memory_order_relaxed) == SHORTCUT_OPEN;
}

/* Uses up a draw that is too high for the block. Any other is left for sampling_send_block. */
ALWAYS_INLINE bool sampling_skips_alloc(size_t bytes)
{
    if (!sampling_has_shortcut() || UNLIKELY(sampling_draw >> sampling.draw_shift <= bytes))
        return false;
    sampling_draw_again();
    return true;
}

ALWAYS_INLINE bool sampling_skips_free(const void *block)
{
    return sampling_has_shortcut() &&
           LIKELY(!atomic_load_explicit(&sampling.counts[sampling_bucket((uintptr_t)block)],
                                        memory_order_relaxed));
}

void sampling_note_nested_call(void);

/* Sends a heap event if its block is, or becomes, one of the samples. */
void sampling_send_block(enum wire_kind kind, uint64_t block, uint64_t bytes, const void *frame);

#endif
