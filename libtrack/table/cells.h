/*
 * Memory that is never unmapped and never changes type, so a stale or forged handle can be
 * checked without a lock. A handle is a cell's index with the generation of its present use.
 */
#ifndef TABLE_CELLS_H
#define TABLE_CELLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For fields that are read without a lock: a reader sees all that came before the store. */
#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)
#define STORE(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELEASE)

enum { INDEX_BITS = 28, CHUNK_BITS = 16, CHUNK_CELLS = 1 << CHUNK_BITS };
#define ONE_GENERATION (UINT64_C(1) << INDEX_BITS)
#define INDEX_MASK (ONE_GENERATION - 1)

/* The start of each item. */
struct cell {
    uint64_t bits; /* while open, its handle; otherwise the last one with the index inverted */
    struct cell *next_free;
};

struct cells {
    struct cell *free;
    uint32_t count;
    char *chunks[1 << (INDEX_BITS - CHUNK_BITS)];
};

/* The only cell that `bits` could name, or NULL. Needs no lock. */
static inline void *cell_at(struct cells *cells, size_t size, uint64_t bits)
{
    char *chunk = LOAD(cells->chunks[(bits & INDEX_MASK) >> CHUNK_BITS]);
    return __builtin_expect(chunk && bits, 1) ? chunk + bits % CHUNK_CELLS * size : NULL;
}

static inline uint64_t cell_open(struct cell *cell)
{
    uint64_t bits = (cell->bits ^ INDEX_MASK) + ONE_GENERATION;
    STORE(cell->bits, bits);
    return bits;
}

static inline void cell_close(struct cell *cell)
{
    STORE(cell->bits, cell->bits ^ INDEX_MASK);
}

/* Puts a closed cell on a free list, unless its generation would wrap: then it retires. */
static inline void cell_recycle(struct cell **list, struct cell *cell)
{
    if (__builtin_expect(cell->bits < ~INDEX_MASK, 1)) {
        cell->next_free = *list;
        STORE(*list, cell);
    }
}

/* A closed cell, zeroed if it is new, or NULL. The caller holds the tables' lock. */
void *trk_cell_take(struct cells *cells, size_t size);

/* Whether a handle that is not open now has been, as opposed to being made up. */
bool trk_cell_was_open(struct cells *cells, size_t size, uint64_t bits);

/* Zeroed pages that the recorder does not count as the program's, or NULL. */
void *trk_pages_map(size_t bytes);
void trk_pages_unmap(void *pages, size_t bytes);

#endif
