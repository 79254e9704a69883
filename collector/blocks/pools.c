/* Each pool has a table of its own, since a block and the pool inside it can share an address. */
#include "blocks/pools.h"

#include "blocks/pools.sql.h"
#include "blocks/table.h"
#include "state/misuses.h"

enum { SPARE_ENTRIES = 256, MOST_FAMILIES = 4096 };

/* The pools that share a name. */
struct family {
    const char *name;
    uint32_t id;
    struct block_count live;
    int64_t instances, total_count, resets, peak_count, peak_bytes, rises;
    uint64_t peak_frame;
    uint32_t peak_epoch;
    bool changed;
};

struct pool {
    uint64_t key;
    struct family *family;
    struct block_table table;
    int64_t live_bytes;
    stack_id reset_stack;
};

struct pools {
    struct sites *sites;
    struct process *process;
    struct map by_name;
    GHashTable *families;
};

struct pools *pools_new(struct sites *sites)
{
    struct pools *pools = g_new(struct pools, 1);
    *pools = (struct pools){sites, sites->process, MAP_OF(struct pool),
                            g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return pools;
}

void pools_free(struct pools *pools)
{
    MAP_EACH (struct pool, pool, &pools->by_name)
        block_table_clear(&pool->table);
    map_clear(&pools->by_name);
    g_hash_table_destroy(pools->families);
    g_free(pools);
}

/* NULL is a pool's name like any other. */
static uint64_t key_of(uint64_t name)
{
    return name ?: UINT64_MAX;
}

static struct family *family_of(struct pools *pools, uint64_t pool)
{
    const char *type = NULL, *key = NULL;
    pools->sites->watcher.describe(pools->sites->watcher.context, pool, &type, &key);
    bool is_crowded = g_hash_table_size(pools->families) >= MOST_FAMILIES;
    const char *name =
        key && (!is_crowded || g_hash_table_contains(pools->families, key)) ? key : type;
    struct family *family = g_hash_table_lookup(pools->families, name);
    if (!family) {
        family = g_new(struct family, 1);
        *family = (struct family){.name = name, .id = ++pools->process->run->last.pool};
        g_hash_table_insert(pools->families, (void *)name, family);
    }
    return family;
}

static struct pool *pool_named(struct pools *pools, uint64_t name)
{
    struct pool *pool = map_insert(&pools->by_name, key_of(name));
    if (!pool->family) {
        pool->family = family_of(pools, name);
        pool->family->instances++;
        pool->table = block_table_empty();
    }
    return pool;
}

static struct holder_memory memory_of(const struct pools *pools, const struct pool *pool,
                                      const struct block *block)
{
    return (struct holder_memory){block->address, block_bytes(&pool->table, block),
                                  pools->sites->cohorts[block->cohort].site->key.stack, pool->key};
}

static void free_block(struct pools *pools, struct pool *pool, struct block *block, stack_id stack)
{
    struct holder_memory memory = memory_of(pools, pool, block);
    struct block_count amount = {1, (int64_t)memory.bytes};
    sites_free(pools->sites, SPACE_POOL, block_birth(block), amount, stack);
    block_set_freed(&pool->table, block, memory.allocated, stack);
    block_count_add(&pool->family->live, block_count_negated(amount));
    pool->live_bytes = (int64_t)((uint64_t)pool->live_bytes - memory.bytes);
    pool->family->changed = true;
    pools->sites->watcher.freed(pools->sites->watcher.context, &memory, stack);
}

static void misuse(struct pools *pools, enum misuse_kind kind, const struct pool *pool,
                   struct misuse stacks)
{
    stacks.kind = kind;
    stacks.type = pool ? pool->family->name : NULL;
    misuses_add(pools->process->misuses, &stacks);
}

static void note_high_water(const struct process *process, const struct pool *pool)
{
    struct family *family = pool->family;
    family->peak_count = MAX(family->peak_count, (int64_t)pool->table.live);
    if (pool->live_bytes <= family->peak_bytes)
        return;
    family->rises += !family->rises || family->peak_frame != process->frame ||
                     family->peak_epoch != process->epoch;
    family->peak_bytes = pool->live_bytes;
    family->peak_frame = process->frame;
    family->peak_epoch = process->epoch;
}

static void allocate(struct pools *pools, const struct event *event)
{
    uint64_t address = event->argument[1], bytes = wire_stated_bytes(event->argument[2]);
    if (!address)
        return; /* an exhausted pool */
    struct pool *pool = pool_named(pools, event->argument[0]);
    struct block *block = block_table_claim(&pool->table, address);
    if (block->state == BLOCK_LIVE) {
        misuse(pools, MISUSE_POOL_ALLOCATED_TWICE, pool,
               (struct misuse){.stack = event->stack,
                               .origin_stack = memory_of(pools, pool, block).allocated});
        free_block(pools, pool, block, event->stack);
    }
    struct family *family = pool->family;
    struct site *site =
        sites_get(pools->sites, (struct site_key){event->stack, SPACE_POOL, family->name,
                                                  event->scope->tag, .kept = event->scope->kept});
    struct block_count amount = {1, (int64_t)bytes};
    block_set_live(&pool->table, block, bytes,
                   sites_allocate(pools->sites, SPACE_POOL, site, amount));
    block_count_add(&family->live, amount);
    pool->live_bytes = (int64_t)((uint64_t)pool->live_bytes + bytes);
    family->total_count++;
    family->changed = true;
    note_high_water(pools->process, pool);
}

static void release(struct pools *pools, const struct event *event)
{
    if (!event->argument[1])
        return;
    struct pool *pool = map_find(&pools->by_name, key_of(event->argument[0]));
    struct block *block = pool ? map_find(&pool->table.blocks, event->argument[1]) : NULL;
    if (block && block->state == BLOCK_LIVE)
        free_block(pools, pool, block, event->stack);
    else if (block)
        misuse(pools, MISUSE_POOL_DOUBLE_FREE, pool,
               (struct misuse){.stack = event->stack,
                               .ended_stack = block->freed.end,
                               .origin_stack = block->freed.origin});
    else if (!pools->process->forked)
        misuse(pools, MISUSE_POOL_INVALID_FREE, pool,
               (struct misuse){.stack = event->stack, .ended_stack = pool ? pool->reset_stack : 0});
}

static void reset(struct pools *pools, struct pool *pool, stack_id stack)
{
    size_t live = pool->table.live;
    MAP_EACH (struct block, block, &pool->table.blocks)
        if (block->state == BLOCK_LIVE)
            free_block(pools, pool, block, stack);
    /* Or each reset of an arena would cost as much as its fullest frame. */
    if (pool->table.blocks.capacity > live * 8 + SPARE_ENTRIES)
        block_table_clear(&pool->table);
    pool->reset_stack = stack;
}

static void end_pool(struct pools *pools, const struct event *event)
{
    struct pool *pool = map_find(&pools->by_name, key_of(event->argument[0]));
    if (!pool)
        return;
    reset(pools, pool, event->stack);
    if (event->kind == WIRE_POOL_RESET) {
        pool->family->resets++;
        pool->family->changed = true;
    } else {
        block_table_clear(&pool->table);
        map_remove(&pools->by_name, pool);
    }
}

void pools_apply(struct pools *pools, const struct event *event)
{
    if (event->kind == WIRE_POOL_ALLOC)
        allocate(pools, event);
    else if (event->kind == WIRE_POOL_FREE)
        release(pools, event);
    else if (event->kind == WIRE_POOL_RESET || event->argument[0])
        end_pool(pools, event);
}

void pools_each(const struct pools *pools, block_visitor *visit, void *context)
{
    MAP_EACH (struct pool, pool, &pools->by_name) {
        MAP_EACH (struct block, block, &pool->table.blocks) {
            if (block->state != BLOCK_LIVE)
                continue;
            struct holder_memory memory = memory_of(pools, pool, block);
            visit(&memory, context);
        }
    }
}

void pools_each_extent(const struct pools *pools, extent_visitor *visit, void *context)
{
    MAP_EACH (struct pool, pool, &pools->by_name) {
        MAP_EACH (struct block, block, &pool->table.blocks) {
            if (block->state != BLOCK_LIVE)
                continue;
            uint64_t end = block->address + block_bytes(&pool->table, block);
            visit((struct wire_span){block->address, end},
                  pools->sites->cohorts[block->cohort].site, context);
        }
    }
}

static void store_family(G_GNUC_UNUSED void *name, void *value, void *context)
{
    struct family *family = value;
    const struct process *process = context;
    if (family->changed)
        sql_put_pool(process->run->record, family->id, process->id, family->name, family->instances,
                     family->live.count, family->live.bytes, family->total_count, family->resets,
                     family->peak_count, family->peak_bytes, family->peak_frame, family->rises);
    family->changed = false;
}

void pools_store(struct pools *pools)
{
    g_hash_table_foreach(pools->families, store_family, pools->process);
}
