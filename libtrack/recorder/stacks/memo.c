/* Adds entries to the memo and keeps it bounded. */
#include "recorder/stacks/memo.h"

#include <string.h>

enum { BYTES_FOR_A_BUCKET = 128 };

void memo_place(struct memo *memo, void *memory, size_t bytes)
{
    size_t buckets = bytes / BYTES_FOR_A_BUCKET;
    *memo = (struct memo){.words = memory,
                          .buckets = (uint32_t *)((char *)memory + bytes) - buckets,
                          .bucket_shift = (uint32_t)__builtin_clzl(buckets) + 1,
                          .used_words = 1};
}

void memo_clear(struct memo *memo)
{
    if (memo->stack_count)
        memset(memo->buckets, 0, sizeof *memo->buckets << (64 - memo->bucket_shift));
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
    size_t capacity = (size_t)((uint64_t *)memo->buckets - memo->words);
    if (memo->used_words + words > capacity || stack == WIRE_STACK_LIMIT)
        return 0;
    uint32_t *bucket = memo_bucket(memo, key);
    struct memo_entry *entry = (void *)&memo->words[memo->used_words];
    *entry = (struct memo_entry){key, *bucket, (uint16_t)stack};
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
