/*
 * Blocks by their address, in 16 bytes each. A freed block keeps its entry for a while: allocators
 * reuse addresses, so that saves removing it, and a second free can then name the first.
 */
#ifndef COLLECTOR_BLOCK_TABLE_H
#define COLLECTOR_BLOCK_TABLE_H

#include "base/map.h"
#include "blocks/sites.h"

enum block_state { BLOCK_NEW, BLOCK_LIVE, BLOCK_FREED };

struct block {
    uint64_t address;
    union {
        struct {
            uint64_t state : 2, window : WINDOW_BITS, cohort : 27, short_bytes : 22;
        };
        struct {
            uint64_t state : 2, origin : 30, end : 32; /* the stacks that allocated and freed it */
        } freed;
    };
};

struct huge_size {
    uint64_t address, bytes;
};

struct block_table {
    struct map blocks;
    struct map huge_sizes;
    size_t live;
    size_t most_entries; /* before room is made */
};

/* From this size on glibc may map a block by itself, so such blocks are listed in huge_sizes. */
enum { BLOCK_IS_HUGE = (1 << 17) - 32 };

struct block_table block_table_empty(void);
void block_table_clear(struct block_table *table);

void block_table_make_room(struct block_table *table);
void block_table_set_huge(struct block_table *table, uint64_t address, uint64_t bytes);
void block_table_forget_huge(struct block_table *table, uint64_t address);
uint64_t block_table_huge_bytes(const struct block_table *table, uint64_t address);

/* The entry for a nonzero address, in whatever state. It lasts until the next such call. */
static inline struct block *block_table_claim(struct block_table *table, uint64_t address)
{
    if (G_UNLIKELY(table->blocks.count >= table->most_entries))
        block_table_make_room(table);
    struct block *block = (struct block *)map_probe(&table->blocks, address);
    table->blocks.count += !block->address;
    block->address = address;
    return block;
}

static inline uint64_t block_bytes(const struct block_table *table, const struct block *block)
{
    return G_UNLIKELY(block->short_bytes == BLOCK_IS_HUGE)
               ? block_table_huge_bytes(table, block->address)
               : block->short_bytes;
}

static inline struct birth block_birth(const struct block *block)
{
    return (struct birth){block->cohort, block->window};
}

static inline void block_set_live(struct block_table *table, struct block *block, uint64_t bytes,
                                  struct birth birth)
{
    if (G_UNLIKELY(bytes >= BLOCK_IS_HUGE))
        block_table_set_huge(table, block->address, bytes);
    *block = (struct block){.address = block->address,
                            .state = BLOCK_LIVE,
                            .window = birth.window,
                            .cohort = birth.cohort,
                            .short_bytes = MIN(bytes, BLOCK_IS_HUGE)};
    table->live++;
}

/* For an entry that is not live. */
static inline void block_mark_freed(struct block *block, stack_id allocated, stack_id freed)
{
    block->freed = (__typeof__(block->freed)){BLOCK_FREED, allocated, freed};
}

static inline void block_set_freed(struct block_table *table, struct block *block,
                                   stack_id allocated, stack_id freed)
{
    if (G_UNLIKELY(block->short_bytes == BLOCK_IS_HUGE))
        block_table_forget_huge(table, block->address);
    block_mark_freed(block, allocated, freed);
    table->live--;
}

#endif
