/*
 * For blocks of at least 2^n bytes and under twice that, memory is divided into cells of 2^n. At
 * most one such block starts in a cell, and it reaches into no more than the next two.
 */
#include "blocks/enclosing.h"

enum { CLASS_BITS = 6, CELLS_OF_A_BLOCK = 3 };

struct cell {
    uint64_t key, start;
};

static uint64_t key_of(unsigned class, uint64_t number)
{
    return (number << CLASS_BITS | class) + 1;
}

struct enclosing enclosing_empty(void)
{
    return (struct enclosing){MAP_OF(struct cell), 0};
}

void enclosing_add(struct enclosing *enclosing, uint64_t start, uint64_t bytes)
{
    unsigned class = 63 - (unsigned)__builtin_clzll(bytes | 1);
    uint64_t key = key_of(class, start >> class);
    if (key)
        ((struct cell *)map_insert(&enclosing->cells, key))->start = start;
    enclosing->classes |= UINT64_C(1) << class;
}

uint64_t enclosing_find(const struct enclosing *enclosing, uint64_t address, enclosing_test *holds,
                        void *context)
{
    for (uint64_t rest = enclosing->classes; rest; rest &= rest - 1) {
        unsigned class = (unsigned)__builtin_ctzll(rest);
        for (uint64_t back = 0; back < CELLS_OF_A_BLOCK; back++) {
            const struct cell *cell =
                map_find(&enclosing->cells, key_of(class, (address >> class) - back));
            if (cell && cell->start <= address && holds(cell->start, address, context))
                return cell->start;
        }
    }
    return 0;
}
