/* The heap blocks of one process. Allocating and freeing are the collector's hot path. */
#ifndef COLLECTOR_HEAP_H
#define COLLECTOR_HEAP_H

#include "blocks/carving.h"
#include "blocks/scan_notes.h"
#include "blocks/table.h"

#include <wire/event.h>

struct heap {
    struct block_table table;
    struct sites *sites;
    uint64_t sample_bytes;
    uint64_t open_reallocs; /* begun and not yet ended */
    /* Signs of calls that went past the recorder. */
    uint64_t unseen_allocations, unseen_frees;
    stack_id last_unknown_free;
    struct carving *carving; /* NULL until an allocator of the program's own has been called */
};

/* A block between the two halves of its realloc, when another thread may get its address. */
struct moving_block {
    struct holder_memory memory;      /* starts at 0 if the block is unknown */
    struct inherited_block inherited; /* instead, if it came through a fork */
    struct birth birth;
    struct piece *piece; /* instead, of a mapping */
    stack_id stack;
    void *contents;      /* the watcher's */
    uint64_t began_with; /* the header of its first event */
};

void heap_init(struct heap *heap, struct sites *sites);

struct moving_block heap_begin_realloc(struct heap *heap, unsigned allocator, uint64_t address,
                                       stack_id stack);
void heap_cancel_realloc(struct heap *heap, const struct moving_block *old);

/* `address` and `site` are 0 if the realloc only freed. */
void heap_end_realloc(struct heap *heap, const struct moving_block *old, uint64_t address,
                      uint64_t bytes, struct site *site);

/* At the process's end: says what went past the recorder, or which free it died of. */
void heap_judge_unknowns(struct heap *heap);

void heap_drop_stale(struct heap *heap, struct block *block);
void heap_free_unknown(struct heap *heap, uint64_t address, const struct block *block,
                       stack_id stack);

/* What a block stands for, which is more than itself if the heap is sampled. */
static inline struct block_count heap_amount(const struct heap *heap, uint64_t bytes)
{
    uint64_t weight =
        G_UNLIKELY(heap->sample_bytes) ? wire_sample_weight(bytes, heap->sample_bytes) : 1;
    return (struct block_count){(int64_t)weight, (int64_t)(weight * bytes)};
}

G_ALWAYS_INLINE static inline void heap_allocate(struct heap *heap, uint64_t address,
                                                 uint64_t bytes, struct site *site)
{
    if (G_UNLIKELY(!address))
        return;
    struct block *block = block_table_claim(&heap->table, address);
    if (G_UNLIKELY(block->state == BLOCK_LIVE))
        heap_drop_stale(heap, block);
    struct birth birth = sites_allocate(heap->sites, SPACE_HEAP, site, heap_amount(heap, bytes));
    block_set_live(&heap->table, block, bytes, birth);
    if (G_UNLIKELY(heap->carving))
        carving_note_block(heap->carving, address, bytes);
}

/* Frees the block in the table, even if a store starts at the same address. */
G_ALWAYS_INLINE static inline void heap_end_block(struct heap *heap, uint64_t address,
                                                  stack_id stack, bool is_short_lived)
{
    struct block *block = map_find(&heap->table.blocks, address);
    if (G_UNLIKELY(!block || block->state != BLOCK_LIVE)) {
        heap_free_unknown(heap, address, block, stack);
        return;
    }
    uint64_t bytes = block_bytes(&heap->table, block);
    struct block_count amount = heap_amount(heap, bytes);
    struct site *site = sites_free(heap->sites, SPACE_HEAP, block_birth(block), amount, stack);
    site->short_lived += is_short_lived ? amount.count : 0;
    block_set_freed(&heap->table, block, site->key.stack, stack);
    scan_notes_block_freed(heap->sites->process->scan_notes, address, bytes);
    const struct block_watcher *watcher = &heap->sites->watcher;
    if (watcher->wants_heap && watcher->freeing)
        watcher->freeing(watcher->counts, address, stack);
    if (watcher->wants_heap)
        watcher->freed(watcher->context,
                       &(struct holder_memory){address, bytes, site->key.stack, 0}, stack);
}

G_ALWAYS_INLINE static inline void heap_free(struct heap *heap, uint64_t address, stack_id stack,
                                             bool is_short_lived)
{
    if (G_LIKELY(!heap->carving) ||
        carving_take_back(heap->carving, WIRE_ALLOCATOR_HEAP, address, stack, false, false))
        heap_end_block(heap, address, stack, is_short_lived);
}

#endif
