/* Keeps the blocks' sizes in a table that is indexed by address, where the latest block wins. */
#include "recorder/probes/left_pointers.h"

#include "recorder/room.h"
#include "recorder/send.h"
#include "recorder/stale_pointers.h"

enum { PLACE_BITS = 20, GRAIN_BITS = 4, WORDS_BITS = 10, MOST_WORDS = (1 << WORDS_BITS) - 1 };
enum { PAGE_BYTES = 4096 };

/* Each has a hash of the block's address, and below that the number of its words. */
static _Atomic uint32_t *_Atomic sizes;

static _Atomic uint32_t *place_of(uint64_t block)
{
    uint64_t index = (block >> GRAIN_BITS) + (mix(block >> (GRAIN_BITS + PLACE_BITS)) >> 32);
    return &sizes[index % (1 << PLACE_BITS)];
}

static uint32_t hash_of(uint64_t block)
{
    return (uint32_t)(mix(block) >> 32) & ~(uint32_t)MOST_WORDS;
}

static bool make_table(void)
{
    const size_t bytes = sizeof *sizes << PLACE_BITS;
    int saved_errno = errno;
    _Atomic uint32_t *none = NULL, *table = room_map_lasting(bytes);
    /* If another thread was quicker, this table stays untouched. */
    atomic_compare_exchange_strong(&sizes, &none, table);
    errno = saved_errno;
    return sizes;
}

void left_pointers_note_size(uint64_t block, uint64_t bytes)
{
    uint64_t words = bytes / sizeof(uint64_t);
    if (heap_pages.is_kept && block % sizeof(uint64_t) == 0 && (sizes || make_table()))
        atomic_store_explicit(place_of(block),
                              hash_of(block) | (uint32_t)(words < MOST_WORDS ? words : MOST_WORDS),
                              memory_order_relaxed);
}

/* The size is only what the user said that it is, and may lead past the end of a mapping. */
static bool can_read_on(const uint64_t *word)
{
    if ((uintptr_t)word % PAGE_BYTES)
        return true;
    int saved_errno = errno;
    bool is_readable = system_page_is_readable((uintptr_t)word);
    errno = saved_errno;
    return is_readable;
}

void left_pointers_send(uint64_t block)
{
    uint32_t entry = sizes ? atomic_load_explicit(place_of(block), memory_order_relaxed) : 0;
    if ((entry & ~(uint32_t)MOST_WORDS) != hash_of(block))
        return;
    atomic_store_explicit(place_of(block), 0, memory_order_relaxed);
    const uint64_t *word = (const uint64_t *)block, *end = word + (entry & MOST_WORDS);
    for (; word < end && can_read_on(word); word++)
        if (heap_pages_contain(*word))
            send_words(WIRE_LEFT_POINTER, (uintptr_t)word, *word, 0);
}
