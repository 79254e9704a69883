/*
 * Goes from a hook's frame straight to a stack id. An entry lists the stack words that a walk
 * read, with their values. If they all still match, the walk would give the same stack, and
 * checking them takes independent loads where the walk took a chain of dependent ones. The first
 * word that differs keys the next entry, which lists only the words after it. A slot links to the
 * latest such entry, which spares most lookups the hash table.
 */
#ifndef RECORDER_MEMO_H
#define RECORDER_MEMO_H

#include "recorder/stacks/walk.h"
#include "recorder/system.h"

enum {
    MEMO_FIRST_BYTES = 16 << 10,
    MEMO_MOST_BYTES = 4 << 20,
    MEMO_SCRATCH_ID = 1, /* for stacks that cannot be remembered */
};

#define MEMO_LAST_SLOT UINT32_MAX /* as its usual_next */

struct memo_key {
    uint64_t context; /* the hook's frame, or 1 plus the address of the slot that differed */
    uint64_t value;   /* the return address, or what that slot held instead */
};

struct memo_slot {
    uint64_t value;
    int32_t offset;
    uint32_t usual_next; /* the latest entry that went on from a mismatch here, or 0 */
};

/* Its last slot never matches, so that checking the others needs no count. */
struct memo_entry {
    struct memo_key key;
    uint32_t next; /* in the same bucket */
    uint16_t stack;
    struct memo_slot slots[];
};

struct memo {
    uint64_t *words;
    uint32_t *buckets; /* places in `words`; 0 is none */
    uint32_t bucket_shift;
    uint32_t used_words;
    uint32_t stack_count;
};

/* Both start over, and so do the ids. The memory is zeroed, and its size a power of two. */
void memo_place(struct memo *memo, void *memory, size_t bytes);
void memo_clear(struct memo *memo);

/* Gives the walk a stack id, or 0 if full. `key` is the one that had no entry, after `matched`. */
uint32_t memo_add(struct memo *memo, struct memo_key key, size_t matched, const struct walk *walk);

ALWAYS_INLINE uint32_t *memo_bucket(struct memo *memo, struct memo_key key)
{
    return &memo->buckets[mix(key.value + (key.context << 20)) >> memo->bucket_shift];
}

ALWAYS_INLINE struct memo_entry *memo_entry_at(struct memo *memo, uint32_t place)
{
    return (void *)&memo->words[place];
}

/* Gives the key's entry and its place, or NULL. */
ALWAYS_INLINE struct memo_entry *memo_look_up(struct memo *memo, struct memo_key key,
                                              uint32_t *place)
{
    for (*place = *memo_bucket(memo, key); LIKELY(*place);) {
        struct memo_entry *entry = memo_entry_at(memo, *place);
        if (LIKELY(entry->key.context == key.context && entry->key.value == key.value))
            return entry;
        *place = entry->next;
    }
    return NULL;
}

/* In order, and no further than the first mismatch: later slots may not exist. */
ALWAYS_INLINE struct memo_slot *memo_first_mismatch(struct memo_slot *slots, const uint64_t *frame)
{
    enum { STRIDE = 8 };
    for (;; slots += STRIDE) {
        /* Keeps GCC from working out each slot's address before it is needed. */
        __asm__("" : "+r"(slots));
#pragma GCC unroll 8
        for (size_t i = 0; i < STRIDE; i++)
            if (UNLIKELY(frame[slots[i].offset] != slots[i].value))
                return slots + i;
    }
}

/* Gives the stack id, or 0 and then the arguments for memo_add. */
ALWAYS_INLINE uint32_t memo_find(struct memo *memo, const uint64_t *frame, struct memo_key *key,
                                 size_t *matched)
{
    *key = (struct memo_key){(uintptr_t)frame, frame[1]};
    *matched = 0;
    uint32_t place;
    for (struct memo_entry *entry = memo_look_up(memo, *key, &place); entry;) {
        struct memo_slot *slot = memo_first_mismatch(entry->slots, frame);
        if (slot->usual_next == MEMO_LAST_SLOT)
            return entry->stack;
        *key = (struct memo_key){(uintptr_t)slot + 1, frame[slot->offset]};
        *matched += (size_t)(slot - entry->slots) + 1;
        if (!slot->usual_next)
            break;
        entry = memo_entry_at(memo, slot->usual_next);
        if (entry->key.value != key->value && (entry = memo_look_up(memo, *key, &place)))
            slot->usual_next = place;
    }
    return 0;
}

#endif
