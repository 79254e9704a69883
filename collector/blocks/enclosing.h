/* Finds the block around an address, for which the heap's table, a hash of starts, is of no use. */
#ifndef COLLECTOR_ENCLOSING_H
#define COLLECTOR_ENCLOSING_H

#include "base/map.h"

/* Blocks are never removed. Whoever searches tells which of them still exist. */
struct enclosing {
    struct map cells;
    uint64_t classes; /* a bit for each power of two that some block's size rounds down to */
};

struct enclosing enclosing_empty(void);
void enclosing_add(struct enclosing *enclosing, uint64_t start, uint64_t bytes);

/* Whether the block at `start` exists and holds `address`. */
typedef bool enclosing_test(uint64_t start, uint64_t address, void *context);

/* The start of the smallest block that passes the test, or 0. */
uint64_t enclosing_find(const struct enclosing *enclosing, uint64_t address, enclosing_test *holds,
                        void *context);

#endif
