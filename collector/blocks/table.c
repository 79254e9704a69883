/* Growing a table of blocks, and forgetting those that were freed long ago. */
#include "blocks/table.h"

enum { ALWAYS_REMEMBERED = 1 << 16 };

struct huge_size {
    uint64_t address, bytes;
};

struct block_table block_table_empty(void)
{
    return (struct block_table){MAP_OF(struct block), MAP_OF(struct huge_size), 0};
}

void block_table_clear(struct block_table *table)
{
    map_clear(&table->blocks);
    map_clear(&table->huge_sizes);
    table->live = 0;
}

static bool is_recent(const void *entry, G_GNUC_UNUSED void *context)
{
    const struct block *block = entry;
    return block->state == BLOCK_LIVE || block->state == BLOCK_FREED;
}

void block_table_make_room(struct block_table *table)
{
    size_t freed = table->blocks.count - table->live;
    if (freed < MAX(table->live / 2, ALWAYS_REMEMBERED)) {
        map_grow(&table->blocks);
        return;
    }
    /* Each freed block gets a second chance, but only so many: the table must not keep growing. */
    size_t chances = MAX(table->live / 4, ALWAYS_REMEMBERED);
    MAP_EACH (struct block, block, &table->blocks) {
        if (block->state != BLOCK_FREED)
            continue;
        if (chances)
            chances--;
        else
            block->state = BLOCK_LONG_FREED;
    }
    map_filter(&table->blocks, is_recent, NULL);
    MAP_EACH (struct block, block, &table->blocks)
        if (block->state == BLOCK_FREED)
            block->state = BLOCK_LONG_FREED;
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
