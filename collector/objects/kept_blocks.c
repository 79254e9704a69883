/*
 * Blocks are found only by their start. So an address deep inside one stays in doubt until a block
 * around it is freed, or until the end, when all blocks are visited once.
 */
#include "objects/kept_blocks.h"

#include "blocks/blocks.h"
#include "objects/lifetimes.h"

enum { FARTHEST_LOOK_BACK = 4096, BLOCK_ALIGNMENT = 8 };

struct doubted_keep {
    uint64_t address;
    uint64_t count;
    stack_id stack; /* of the first call */
};

struct kept_blocks {
    struct map doubted;
    struct address_set addresses;
};

void kept_blocks_free(struct kept_blocks *kept)
{
    if (!kept)
        return;
    map_clear(&kept->doubted);
    address_set_clear(&kept->addresses);
    g_free(kept);
}

static const struct block *live_block_before(const struct block_table *table, uint64_t address)
{
    uint64_t start = address - address % BLOCK_ALIGNMENT;
    for (; start && address - start < FARTHEST_LOOK_BACK; start -= BLOCK_ALIGNMENT) {
        const struct block *block = map_find(&table->blocks, start);
        if (block && block->state == BLOCK_LIVE)
            return block;
    }
    return NULL;
}

static void doubt(struct objects *objects, uint64_t address, stack_id stack)
{
    if (!objects->kept_blocks) {
        objects->kept_blocks = g_new(struct kept_blocks, 1);
        objects->kept_blocks->doubted = MAP_OF(struct doubted_keep);
        address_set_init(&objects->kept_blocks->addresses);
    }
    struct doubted_keep *keep = map_insert(&objects->kept_blocks->doubted, address);
    if (keep->count++ == 0) {
        keep->stack = stack;
        address_set_add(&objects->kept_blocks->addresses, address);
    }
}

void kept_blocks_add(struct objects *objects, const struct event *event)
{
    const struct heap *heap = &objects->process->blocks->heap;
    uint64_t address = event->argument[0];
    bool is_address = (address & WIRE_NOT_AN_ADDRESS) != WIRE_NOT_AN_ADDRESS;
    if (is_address && (heap->sample_bytes || objects->process->misses_heap))
        return; /* it may lie in a block that was not recorded */
    const struct block *before = is_address ? live_block_before(&heap->table, address) : NULL;
    if (before && address - before->address < MAX(block_bytes(&heap->table, before), 1))
        return;
    /* A freed block is judged at once, before its address is given out again. */
    if (!is_address || (before && map_find(&heap->table.blocks, address)))
        object_misused(objects, MISUSE_UNKNOWN_OBJECT, NULL, event->stack, 0, 0);
    else
        doubt(objects, address, event->stack);
}

void kept_blocks_confirm(struct objects *objects, const struct holder_memory *memory)
{
    struct kept_blocks *kept = objects->kept_blocks;
    if (!kept || !kept->doubted.count)
        return;
    address_set_find(&kept->addresses, memory->start, MAX(memory->bytes, 1), objects->found);
    for (guint i = 0; i < objects->found->len; i++) {
        uint64_t address = g_array_index(objects->found, uint64_t, i);
        address_set_remove(&kept->addresses, address);
        map_remove(&kept->doubted, map_find(&kept->doubted, address));
    }
}

static void confirm(const struct holder_memory *memory, void *objects)
{
    kept_blocks_confirm(objects, memory);
}

void kept_blocks_judge(struct objects *objects)
{
    if (!objects->kept_blocks || !objects->kept_blocks->doubted.count)
        return;
    blocks_each(objects->process->blocks, confirm, objects);
    MAP_EACH (struct doubted_keep, keep, &objects->kept_blocks->doubted)
        for (uint64_t i = 0; i < keep->count; i++)
            object_misused(objects, MISUSE_UNKNOWN_OBJECT, NULL, keep->stack, 0, 0);
}
