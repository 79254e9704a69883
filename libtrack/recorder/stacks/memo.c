/* Adds entries to the memo and keeps it bounded. */
#include "recorder/stacks/memo.h"

#include <string.h>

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
    size_t words =
        (sizeof(struct memo_entry) + (count + 1) * sizeof(struct memo_slot)) / sizeof(uint64_t);
    uint32_t stack = MEMO_SCRATCH_ID + 1 + memo->stack_count;
    if (memo->used_words + words > MEMO_WORDS || stack == WIRE_STACK_LIMIT) {
        memo_clear(memo);
        return MEMO_SCRATCH_ID;
    }
    uint32_t *bucket = memo_bucket(memo, key);
    struct memo_entry *entry = (void *)&memo->words[memo->used_words];
    *entry = (struct memo_entry){key, *bucket, stack};
    for (size_t i = 0; i < count; i++)
        entry->slots[i] =
            (struct memo_slot){walk->values[matched + i], walk->offsets[matched + i], 0};
    /* The word after a frame pointer is the first return address. */
    entry->slots[count] = (struct memo_slot){~walk->pcs[0], 1, MEMO_LAST_SLOT};
    if (key.context & 1)
        ((struct memo_slot *)(key.context - 1))->usual_next = memo->used_words;
    memo->stack_count++;
    *bucket = memo->used_words;
    memo->used_words += (uint32_t)words;
    return stack;
}
