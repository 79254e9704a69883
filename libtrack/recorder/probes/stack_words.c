/*
 * Finds how many stack words to copy. Stack arguments lie in the caller's frame, so its size bounds
 * them, however many there are. Reading further could run off the end of a fiber's stack.
 */
#include "recorder/probes/stack_words.h"

#include "recorder/lane.h"
#include "recorder/stacks/modules.h"

#include <errno.h>

enum { CACHE_BITS = 10, MOST_WORDS = 256, WORDS_IF_UNKNOWN = 16, USES_FRAME_POINTER = 0xffff };

/* A return address in the top 48 bits, and its frame's words. */
static _Atomic uint64_t cache[1 << CACHE_BITS];

struct question {
    const struct call *call;
    uint64_t words;
};

#ifdef __x86_64__
static void consult_unwind_tables(void *data)
{
    struct question *question = data;
    struct lane *lane = lane_enter(question->call->frame);
    if (!lane)
        return;
    int saved_errno = errno;
    struct rule rule = modules_rule(lane, question->call->frame[1] - 1);
    errno = saved_errno;
    lane_leave(lane);
    uint64_t words = (uint64_t)rule.offset / sizeof(uint64_t);
    if (rule.shape == RULE_SP)
        question->words = words < MOST_WORDS ? words : MOST_WORDS;
    else if (rule.shape == RULE_FP || rule.shape == RULE_REALIGNED)
        question->words = USES_FRAME_POINTER;
}
#else
static void consult_unwind_tables(void *data)
{
    (void)data;
}
#endif

long stack_words_of(const struct call *call)
{
    uint64_t caller = call->frame[1];
    _Atomic uint64_t *entry = &cache[mix(caller) >> (64 - CACHE_BITS)];
    uint64_t known = atomic_load_explicit(entry, memory_order_relaxed);
    if (UNLIKELY(known >> 16 != caller)) {
        struct question question = {call, WORDS_IF_UNKNOWN};
        call_saving_vectors(consult_unwind_tables, &question);
        known = caller << 16 | question.words;
        atomic_store_explicit(entry, known, memory_order_relaxed);
    }
    if ((uint16_t)known != USES_FRAME_POINTER)
        return (uint16_t)known;
    uint64_t words = (call->frame[0] - (uintptr_t)(call + 1)) / sizeof(uint64_t);
    return words < MOST_WORDS ? (long)words : MOST_WORDS;
}

void stack_words_forget(void)
{
    for (size_t i = 0; i < LENGTH_OF(cache); i++)
        atomic_store_explicit(&cache[i], 0, memory_order_relaxed);
}
