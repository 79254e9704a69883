/* Ties the kinds of block together. */
#include "blocks/blocks.h"

#include "blocks/frames.h"
#include "blocks/mappings.h"
#include "blocks/pools.h"
#include "blocks/started_threads.h"

struct blocks *blocks_new(struct process *process)
{
    struct blocks *blocks = g_new(struct blocks, 1);
    sites_init(&blocks->sites, process);
    heap_init(&blocks->heap, &blocks->sites);
    blocks->mappings = mappings_new(&blocks->sites);
    blocks->threads = started_threads_new(&blocks->sites);
    blocks->pools = pools_new(&blocks->sites);
    blocks->frames = block_frames_new(&blocks->sites);
    return blocks;
}

void blocks_free(struct blocks *blocks)
{
    block_frames_free(blocks->frames);
    pools_free(blocks->pools);
    started_threads_free(blocks->threads);
    mappings_free(blocks->mappings);
    carving_free(blocks->heap.carving);
    block_table_clear(&blocks->heap.table);
    sites_clear(&blocks->sites);
    g_free(blocks);
}

void blocks_each(const struct blocks *blocks, block_visitor *visit, void *context)
{
    const struct block_table *table = &blocks->heap.table;
    MAP_EACH (struct block, block, &table->blocks) {
        if (block->state != BLOCK_LIVE)
            continue;
        stack_id allocated = blocks->sites.cohorts[block->cohort].site->key.stack;
        visit(&(struct holder_memory){block->address, block_bytes(table, block), allocated, 0},
              context);
    }
    mappings_each(blocks->mappings, visit, context);
    pools_each(blocks->pools, visit, context);
}

void blocks_store(struct blocks *blocks, const struct snapshot *snapshot)
{
    if (snapshot->kind == SNAPSHOT_END)
        heap_judge_unknowns(&blocks->heap);
    sites_store(&blocks->sites, snapshot);
    if (snapshot->writes_totals) {
        pools_store(blocks->pools);
        block_frames_store(blocks->frames);
    }
}
