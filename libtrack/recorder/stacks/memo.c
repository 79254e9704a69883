/* Adds entries to the memo and keeps it bounded. */
#include "recorder/stacks/memo.h"

#include <string.h>

_Static_assert(WALK_MOST_SLOTS < 1 << 11, "a slot's number must fit its place in a key");

void memo_clear(struct memo *memo)
{
    if (memo->stack_count)
        memset(memo->buckets, 0, sizeof memo->buckets);
    memo->used_words = 1;
    memo->stack_count = 0;
}

uint32_t memo_add(struct memo *memo, struct memo_key key, size_t matched, const struct walk *walk)
{
    if (!walk->is_repeatable || matched > walk->slot_count)
        return MEMO_SCRATCH_ID;
    size_t count = walk->slot_count - matched;
    size_t words = sizeof(struct memo_entry) / sizeof(uint64_t) + count + (count + 1) / 2;
    uint32_t stack = MEMO_SCRATCH_ID + 1 + memo->stack_count;
    if (memo->used_words + words > MEMO_WORDS || stack == WIRE_STACK_LIMIT) {
        memo_clear(memo);
        return MEMO_SCRATCH_ID;
    }
    uint32_t *bucket = memo_bucket(memo, key);
    struct memo_entry *entry = (void *)&memo->words[memo->used_words];
    *entry = (struct memo_entry){key, *bucket, (uint16_t)stack, (uint16_t)count};
    memcpy(entry->values, walk->values + matched, count * sizeof *walk->values);
    memcpy(entry->values + count, walk->offsets + matched, count * sizeof *walk->offsets);
    memo->stack_count++;
    *bucket = memo->used_words;
    memo->used_words += (uint32_t)words;
    return stack;
}
