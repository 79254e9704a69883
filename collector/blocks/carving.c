/* Stores are found by what they hold, since an allocator may get its memory at any time. */
#include "blocks/carving.h"

#include "blocks/enclosing.h"
#include "blocks/mappings.h"
#include "state/misuses.h"

enum { MOST_DOUBLE_FREES = 1024 };

struct store {
    uint64_t bytes;
    const struct site *site;
    unsigned allocator;  /* that it came from */
    struct store *inner; /* one that lies in it and has the same start */
};

struct stores {
    uint64_t start;
    struct store *outermost;
};

struct carving {
    struct blocks *blocks;
    struct heap *heap;
    struct process *process;
    struct enclosing enclosing;
    struct map stores, left_pointers;
    size_t store_count;
    struct address_set carved; /* the starts of own allocators' blocks and stores */
    struct wire_span latest_store[WIRE_ALLOCATORS];
    uint32_t have_allocated, have_freed; /* a bit for each allocator */
    GArray *mapped_stores, *found, *double_frees;
};

struct carving *carving_of(struct blocks *blocks)
{
    struct heap *heap = &blocks->heap;
    if (heap->carving)
        return heap->carving;
    struct carving *carving = heap->carving = g_new(struct carving, 1);
    *carving = (struct carving){.blocks = blocks,
                                .heap = heap,
                                .process = blocks->sites.process,
                                .enclosing = enclosing_empty(),
                                .stores = MAP_OF(struct stores),
                                .left_pointers = MAP_OF(struct left_pointer),
                                .mapped_stores = spans_new(),
                                .found = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
                                .double_frees = g_array_new(FALSE, FALSE, sizeof(struct misuse))};
    address_set_init(&carving->carved);
    MAP_EACH (struct inherited_block, block, &carving->process->scan_notes->inherited)
        enclosing_add(&carving->enclosing, block->start, block->bytes);
    MAP_EACH (struct block, block, &heap->table.blocks)
        if (block->state == BLOCK_LIVE)
            carving_note_block(carving, block->address, block_bytes(&heap->table, block));
    return carving;
}

void carving_free(struct carving *carving)
{
    if (!carving)
        return;
    MAP_EACH (struct stores, stores, &carving->stores)
        for (struct store *store = stores->outermost, *inner; store; store = inner) {
            inner = store->inner;
            g_free(store);
        }
    map_clear(&carving->stores);
    map_clear(&carving->left_pointers);
    map_clear(&carving->enclosing.cells);
    address_set_clear(&carving->carved);
    g_array_unref(carving->mapped_stores);
    g_array_unref(carving->found);
    g_array_unref(carving->double_frees);
    g_free(carving);
}

void carving_note_block(struct carving *carving, uint64_t start, uint64_t bytes)
{
    enclosing_add(&carving->enclosing, start, bytes);
}

static struct block *live_block(const struct carving *carving, uint64_t start)
{
    struct block *block = map_find(&carving->heap->table.blocks, start);
    return block && block->state == BLOCK_LIVE ? block : NULL;
}

static struct site *site_of(const struct carving *carving, const struct block *block)
{
    return carving->blocks->sites.cohorts[block->cohort].site;
}

static struct store *outermost_store(const struct carving *carving, uint64_t start)
{
    const struct stores *stores = map_find(&carving->stores, start);
    return stores ? stores->outermost : NULL;
}

/* Of the live or inherited block that starts there, or 0. */
static uint64_t bytes_at(const struct carving *carving, uint64_t start)
{
    const struct block *block = live_block(carving, start);
    if (block)
        return block_bytes(&carving->heap->table, block);
    const struct inherited_block *inherited =
        map_find(&carving->process->scan_notes->inherited, start);
    return inherited ? inherited->bytes : 0;
}

static bool holds(uint64_t start, uint64_t address, void *context)
{
    const struct store *store = outermost_store(context, start);
    return address - start < bytes_at(context, start) || (store && address - start < store->bytes);
}

static void add_store(struct carving *carving, uint64_t start, uint64_t bytes,
                      const struct site *site)
{
    struct store **link = &((struct stores *)map_insert(&carving->stores, start))->outermost;
    while (*link)
        link = &(*link)->inner;
    *link = g_new(struct store, 1);
    **link = (struct store){bytes, site, site ? site->key.allocator : WIRE_ALLOCATOR_HEAP, NULL};
    carving->store_count++;
}

/* A block that is only passed on, perhaps with a header, must not count as a second allocation. */
static void turn_into_store(struct carving *carving, struct block *block, bool is_new)
{
    struct heap *heap = carving->heap;
    uint64_t bytes = block_bytes(&heap->table, block);
    struct block_count amount = heap_amount(heap, bytes);
    struct site *site = sites_free(heap->sites, SPACE_HEAP, block_birth(block), amount, 0);
    if (is_new && site->total.count > site->total_before_frame.count) {
        block_count_add(&site->total, block_count_negated(amount));
        block_count_add(&heap->sites->usage[SPACE_HEAP].total, block_count_negated(amount));
    }
    block_set_freed(&heap->table, block, site->key.stack, 0);
    add_store(carving, block->address, bytes, site);
}

static void forget_if_unused(struct carving *carving, uint64_t start)
{
    const struct store *store = outermost_store(carving, start);
    if (!store || (store->allocator == WIRE_ALLOCATOR_HEAP && !store->inner))
        address_set_remove(&carving->carved, start);
}

/* Removes the stores from *link inwards. */
static void drop_stores(struct carving *carving, uint64_t start, struct store **link)
{
    for (struct store *store = g_steal_pointer(link), *inner; store; store = inner) {
        inner = store->inner;
        carving->store_count--;
        g_free(store);
    }
    struct stores *stores = map_find(&carving->stores, start);
    if (!stores->outermost)
        map_remove(&carving->stores, stores);
    memset(carving->latest_store, 0, sizeof carving->latest_store);
}

/* Gives whether any block ended. Stores that start at `spared` stay. */
static bool end_contents(struct carving *carving, uint64_t start, uint64_t bytes, uint64_t spared,
                         stack_id stack)
{
    bool has_ended = false;
    address_set_find(&carving->carved, start, bytes, carving->found);
    for (unsigned i = 0; i < carving->found->len; i++) {
        uint64_t address = g_array_index(carving->found, uint64_t, i);
        struct stores *stores = address != spared ? map_find(&carving->stores, address) : NULL;
        if (stores)
            drop_stores(carving, address, &stores->outermost);
        if (live_block(carving, address)) {
            heap_end_block(carving->heap, address, stack, false);
            has_ended = true;
        }
        forget_if_unused(carving, address);
    }
    return has_ended;
}

/* Gives the store's span, or an empty one if the memory is a variable or was never seen. */
static struct wire_span find_store(struct carving *carving, unsigned allocator, uint64_t address,
                                   uint64_t latest)
{
    uint64_t start = enclosing_find(&carving->enclosing, address, holds, carving);
    if (!start) {
        struct wire_span mapping = mappings_withdraw(carving->blocks->mappings, address);
        spans_add(carving->mapped_stores, mapping);
        return mapping;
    }
    uint64_t bytes = bytes_at(carving, start);
    struct block *block = live_block(carving, start);
    if (address - start >= bytes) {
        for (const struct store *store = outermost_store(carving, start);
             store && address - start < store->bytes; store = store->inner)
            bytes = store->bytes;
    } else if (!block) {
        scan_notes_take_inherited(carving->process->scan_notes, start);
        add_store(carving, start, bytes, NULL);
    } else if (site_of(carving, block)->key.allocator != allocator) {
        turn_into_store(carving, block, start == latest);
    } else {
        heap_drop_stale(carving->heap, block);
        forget_if_unused(carving, start);
        bytes = 0;
    }
    return (struct wire_span){start, start + bytes};
}

void carving_make_room(struct carving *carving, unsigned allocator, uint64_t start, uint64_t bytes,
                       uint64_t latest)
{
    struct wire_span *store = &carving->latest_store[allocator];
    if (!span_contains(*store, start) || live_block(carving, start))
        *store = find_store(carving, allocator, start, latest);
    /* An arena that is reset gives out memory whose blocks were never freed. */
    if (bytes > 1 && end_contents(carving, start + 1, bytes - 1, 0, 0))
        carving->heap->unseen_frees++;
    address_set_add(&carving->carved, start);
    carving->have_allocated |= 1U << allocator;
}

static bool free_store(struct carving *carving, unsigned allocator, uint64_t start, stack_id stack,
                       bool moves)
{
    struct stores *stores = map_find(&carving->stores, start);
    struct store **link = stores ? &stores->outermost : NULL;
    while (link && *link && (*link)->allocator != allocator)
        link = &(*link)->inner;
    if (!link || !*link)
        return false;
    uint64_t bytes = (*link)->bytes;
    drop_stores(carving, start, link);
    if (end_contents(carving, start, bytes, start, stack) && moves)
        carving->heap->unseen_frees++;
    return true;
}

/* A function that we do not know may have allocated it again, which only the end can tell. */
static void blame_unknown_free(struct carving *carving, uint64_t address, stack_id stack)
{
    const struct block *block = map_find(&carving->heap->table.blocks, address);
    if (!block)
        heap_free_unknown(carving->heap, address, NULL, stack);
    else if (carving->double_frees->len < MOST_DOUBLE_FREES)
        g_array_append_vals(carving->double_frees,
                            &(struct misuse){.kind = MISUSE_DOUBLE_FREE,
                                             .stack = stack,
                                             .ended_stack = block->freed.end,
                                             .origin_stack = block->freed.origin},
                            1);
}

bool carving_take_back(struct carving *carving, unsigned allocator, uint64_t address,
                       stack_id stack, bool may_be_unknown, bool moves)
{
    carving->have_freed |= 1U << allocator;
    if (free_store(carving, allocator, address, stack, moves))
        return false;
    const struct block *block = live_block(carving, address);
    if (block && allocator != WIRE_ALLOCATOR_HEAP &&
        site_of(carving, block)->key.allocator != allocator)
        return false; /* it will pass the block on to where that came from */
    if (block)
        forget_if_unused(carving, address);
    if (block || allocator == WIRE_ALLOCATOR_HEAP)
        return true;
    struct scan_notes *notes = carving->process->scan_notes;
    struct inherited_block inherited = scan_notes_take_inherited(notes, address);
    if (inherited.start)
        scan_notes_block_freed(notes, address, inherited.bytes);
    else if (!may_be_unknown && !outermost_store(carving, address))
        blame_unknown_free(carving, address, stack);
    return false;
}

void carving_unmap(struct carving *carving, uint64_t start, uint64_t bytes, stack_id stack)
{
    memset(carving->latest_store, 0, sizeof carving->latest_store);
    spans_remove(carving->mapped_stores, (struct wire_span){start, start + bytes});
    end_contents(carving, start, bytes, 0, stack);
}

void carving_note_left_pointer(struct carving *carving, uint64_t address, uint64_t value)
{
    if (address)
        ((struct left_pointer *)map_insert(&carving->left_pointers, address))->value = value;
}

struct map carving_left_pointers(const struct carving *carving)
{
    struct map copy = MAP_OF(struct left_pointer);
    map_reserve(&copy, carving->left_pointers.count);
    MAP_EACH (struct left_pointer, pointer, &carving->left_pointers)
        *(struct left_pointer *)map_insert(&copy, pointer->address) = *pointer;
    return copy;
}

const GArray *carving_mapped_stores(const struct carving *carving)
{
    return carving->mapped_stores;
}

size_t carving_store_count(const struct carving *carving)
{
    return carving ? carving->store_count : 0;
}

static gint by_number(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

void carving_each_store(const struct carving *carving, store_visitor *visit, void *context)
{
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    MAP_EACH (struct stores, stores, &carving->stores)
        g_array_append_val(starts, stores->start);
    g_array_sort(starts, by_number);
    for (unsigned i = 0; i < starts->len; i++) {
        uint64_t start = g_array_index(starts, uint64_t, i);
        for (const struct store *store = outermost_store(carving, start); store;
             store = store->inner) {
            address_set_find(&carving->carved, start + 1, store->bytes - 1, carving->found);
            bool is_empty = !carving->found->len && !store->inner && !live_block(carving, start);
            visit((struct wire_span){start, start + store->bytes}, store->site, is_empty, context);
        }
    }
}

bool carving_misses_frees(const struct carving *carving)
{
    return carving && carving->have_allocated & ~carving->have_freed &
                          carving->process->run->allocators.may_hide_frees;
}

void carving_judge(struct carving *carving)
{
    struct process *process = carving->process;
    process->run->allocators.were_called |= carving->have_allocated;
    if (carving_misses_frees(carving))
        run_gap(process->run, process->id,
                "no block was given back to an allocator of the program's own; its calls may have "
                "been inlined, which a build with -g would show");
    if (carving->heap->unseen_allocations || process->misses_heap)
        return;
    for (unsigned i = 0; i < carving->double_frees->len; i++)
        misuses_add(process->misuses, &g_array_index(carving->double_frees, struct misuse, i));
    process->freed_twice |= carving->double_frees->len > 0;
    g_array_set_size(carving->double_frees, 0);
}
