/*
 * The set of addresses: a tree of 64-bit words, one map a level. A bit is a byte, 64 bytes or 4 KiB
 * that has a member.
 */
#include "base/address_set.h"

enum { WORD_SHIFT = 6, WORD_MASK = 63, TOP = ADDRESS_SET_LEVELS - 1 };

struct word {
    uint64_t key; /* its index plus one */
    uint64_t bits;
};

struct range {
    uint64_t first, last;
};

void address_set_init(struct address_set *set)
{
    for (int level = 0; level <= TOP; level++)
        set->levels[level] = MAP_OF(struct word);
}

void address_set_clear(struct address_set *set)
{
    for (int level = 0; level <= TOP; level++)
        map_clear(&set->levels[level]);
}

void address_set_add(struct address_set *set, uint64_t address)
{
    for (int level = 0; level <= TOP; level++, address >>= WORD_SHIFT) {
        struct word *word = map_insert(&set->levels[level], (address >> WORD_SHIFT) + 1);
        bool is_known_above = word->bits != 0;
        word->bits |= UINT64_C(1) << (address & WORD_MASK);
        if (is_known_above)
            return;
    }
}

void address_set_remove(struct address_set *set, uint64_t address)
{
    for (int level = 0; level <= TOP; level++, address >>= WORD_SHIFT) {
        struct word *word = map_find(&set->levels[level], (address >> WORD_SHIFT) + 1);
        if (!word)
            return;
        word->bits &= ~(UINT64_C(1) << (address & WORD_MASK));
        if (word->bits)
            return;
        map_remove(&set->levels[level], word);
    }
}

static void find_below(const struct address_set *set, int level, uint64_t index, struct range range,
                       GArray *found)
{
    uint64_t base = index << WORD_SHIFT;
    uint64_t first = range.first >> level * WORD_SHIFT, last = range.last >> level * WORD_SHIFT;
    if (last < base || first > base + WORD_MASK)
        return;
    const struct word *word = map_find(&set->levels[level], index + 1);
    uint64_t bits = word ? word->bits : 0;
    if (first > base)
        bits &= UINT64_MAX << (first - base);
    if (last < base + WORD_MASK)
        bits &= UINT64_MAX >> (base + WORD_MASK - last);
    for (; bits; bits &= bits - 1) {
        uint64_t child = base + __builtin_ctzll(bits);
        if (level == 0)
            g_array_append_val(found, child);
        else
            find_below(set, level - 1, child, range, found);
    }
}

void address_set_find(const struct address_set *set, uint64_t start, uint64_t bytes, GArray *found)
{
    if (found->len)
        g_array_set_size(found, 0);
    if (bytes == 0)
        return;
    struct range range = {start, start + MIN(bytes - 1, UINT64_MAX - start)};
    int shift = ADDRESS_SET_LEVELS * WORD_SHIFT;
    uint64_t first = range.first >> shift, last = range.last >> shift;
    if (last - first > set->levels[TOP].capacity) {
        MAP_EACH (struct word, word, &set->levels[TOP])
            find_below(set, TOP, word->key - 1, range, found);
        return;
    }
    for (uint64_t index = first; index <= last; index++)
        find_below(set, TOP, index, range, found);
}
