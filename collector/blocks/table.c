/* Growing a table of blocks, and forgetting those that were freed long ago. */
#include "blocks/table.h"

enum { ALWAYS_REMEMBERED = 1 << 16, SMALL_CAPACITY = 1 << 16, LARGE_CAPACITY = 1 << 21 };

struct block_table block_table_empty(void)
{
    return (struct block_table){MAP_OF(struct block), MAP_OF(struct huge_size), 0, 0};
}

void block_table_clear(struct block_table *table)
{
    map_clear(&table->blocks);
    map_clear(&table->huge_sizes);
    table->live = table->most_entries = 0;
}

static bool is_live(const void *block)
{
    return ((const struct block *)block)->state == BLOCK_LIVE;
}

/* Each collision is a mispredicted branch, so a table is as empty as its size can afford. */
static size_t most_entries(size_t capacity)
{
    return capacity / 8 * (capacity <= SMALL_CAPACITY ? 2 : capacity <= LARGE_CAPACITY ? 5 : 6);
}

void block_table_make_room(struct block_table *table)
{
    size_t freed = table->blocks.count - table->live;
    if (freed < MAX(table->live / 2, ALWAYS_REMEMBERED))
        map_grow(&table->blocks);
    else
        map_rebuild(&table->blocks, (table->live + ALWAYS_REMEMBERED) * 3, is_live);
    table->most_entries = most_entries(table->blocks.capacity);
}

void block_table_set_huge(struct block_table *table, uint64_t address, uint64_t bytes)
{
    ((struct huge_size *)map_insert(&table->huge_sizes, address))->bytes = bytes;
}

void block_table_forget_huge(struct block_table *table, uint64_t address)
{
    map_remove(&table->huge_sizes, map_find(&table->huge_sizes, address));
}

uint64_t block_table_huge_bytes(const struct block_table *table, uint64_t address)
{
    return ((const struct huge_size *)map_find(&table->huge_sizes, address))->bytes;
}
