/*
 * The invariants of blocks. Each live block is counted four times, and all must agree: in its
 * table, its cohort, its site and its space.
 */
#include "blocks/blocks.h"

static bool differ(struct block_count a, struct block_count b)
{
    return a.count != b.count || a.bytes != b.bytes;
}

static const char *table_flaw(const struct block_table *table)
{
    const char *flaw = map_flaw(&table->blocks) ?: map_flaw(&table->huge_sizes);
    if (flaw)
        return flaw;
    size_t live = 0, huge = 0;
    MAP_EACH (struct block, block, &table->blocks) {
        bool is_huge = block->state == BLOCK_LIVE && block->short_bytes == BLOCK_IS_HUGE;
        if (is_huge && !map_find(&table->huge_sizes, block->address))
            return "a huge block has no size";
        live += block->state == BLOCK_LIVE;
        huge += is_huge;
    }
    if (live != table->live || huge != table->huge_sizes.count)
        return "a table's counts are not those of its blocks";
    return NULL;
}

static const char *cohorts_flaw(const struct heap *heap)
{
    const struct sites *sites = heap->sites;
    guint cohorts = sites->cohort_array->len;
    g_autofree struct block_count *sums = g_new0(struct block_count, cohorts);
    MAP_EACH (struct block, block, &heap->table.blocks) {
        if (block->state != BLOCK_LIVE)
            continue;
        if (block->cohort == 0 || block->cohort >= cohorts)
            return "a live block has no cohort";
        block_count_add(&sums[block->cohort], heap_amount(heap, block_bytes(&heap->table, block)));
    }
    /* In the middle of a realloc, a block is out of the table but still counted. */
    for (guint id = 1; id < cohorts && !heap->open_reallocs; id++)
        if (sites->cohorts[id].site->key.space == SPACE_HEAP &&
            differ(sites->cohorts[id].live, sums[id]))
            return "a cohort is not the sum of its blocks";
    return NULL;
}

static const char *sites_flaw(const struct sites *sites)
{
    g_autoptr(GHashTable) sums = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < sites->all->len; i++)
        g_hash_table_insert(sums, sites->all->pdata[i], g_new0(struct block_count, 1));
    for (guint id = 1; id < sites->cohort_array->len; id++)
        block_count_add(g_hash_table_lookup(sums, sites->cohorts[id].site),
                        sites->cohorts[id].live);
    struct block_count spaces[BLOCK_SPACES] = {0};
    for (guint i = 0; i < sites->all->len; i++) {
        const struct site *site = sites->all->pdata[i];
        if (differ(site->live, *(struct block_count *)g_hash_table_lookup(sums, site)))
            return "a site is not the sum of its cohorts";
        block_count_add(&spaces[site->key.space], site->live);
    }
    for (int space = 0; space < BLOCK_SPACES; space++)
        if (differ(sites->usage[space].live, spaces[space]))
            return "a space is not the sum of its sites";
    return map_flaw(&sites->by_key);
}

const char *blocks_flaw(const struct blocks *blocks)
{
    return table_flaw(&blocks->heap.table) ?: cohorts_flaw(&blocks->heap) ?: sites_flaw(&blocks->sites);
}
