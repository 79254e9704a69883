/* Reallocation, and frees and allocations that do not match. */
#include "blocks/heap.h"

#include "state/misuses.h"

#include <signal.h>

void heap_init(struct heap *heap, struct sites *sites)
{
    *heap = (struct heap){.table = block_table_empty(),
                          .sites = sites,
                          .sample_bytes = sites->process->run->options.heap_sample_bytes};
}

void heap_drop_stale(struct heap *heap, struct block *block)
{
    heap->unseen_frees++;
    sites_free(heap->sites, SPACE_HEAP, block_birth(block),
               heap_amount(heap, block_bytes(&heap->table, block)), 0);
    block_set_freed(&heap->table, block, 0, 0);
}

/* It is entered as freed, so that a second free is known for one. */
static struct inherited_block free_inherited(struct heap *heap, uint64_t address, stack_id stack)
{
    struct inherited_block inherited =
        scan_notes_take_inherited(heap->sites->process->scan_notes, address);
    /* The scan of an attached process must know which of the older blocks are gone. */
    if (inherited.start || (heap->sites->process->run->options.attaches && address))
        block_mark_freed(block_table_claim(&heap->table, address), 0, stack);
    return inherited;
}

static void blame_unknown_free(struct heap *heap, const struct block *block, stack_id stack)
{
    struct process *process = heap->sites->process;
    /* A call that was under way on attaching may have allocated the block again, unseen. */
    if (heap->sample_bytes || (!block && process->forked) || process->run->options.attaches)
        return;
    /* Where allocations go unseen, one may have come between the two frees. */
    if (block && !heap->unseen_allocations && !process->misses_heap) {
        misuses_add(process->misuses, &(struct misuse){.kind = MISUSE_DOUBLE_FREE,
                                                       .stack = stack,
                                                       .ended_stack = block->freed.end,
                                                       .origin_stack = block->freed.origin});
        process->freed_twice = true;
        return;
    }
    heap->unseen_allocations++;
    heap->last_unknown_free = stack;
}

void heap_free_unknown(struct heap *heap, uint64_t address, const struct block *block,
                       stack_id stack)
{
    struct inherited_block inherited = free_inherited(heap, address, stack);
    if (inherited.start)
        scan_notes_block_freed(heap->sites->process->scan_notes, address, inherited.bytes);
    else
        blame_unknown_free(heap, block, stack);
}

struct moving_block heap_begin_realloc(struct heap *heap, unsigned allocator, uint64_t address,
                                       stack_id stack)
{
    struct moving_block old = {.stack = stack};
    heap->open_reallocs++;
    if (heap->carving && !carving_take_back(heap->carving, allocator, address, stack, false, true))
        return old;
    struct block *block = map_find(&heap->table.blocks, address);
    if (!block || block->state != BLOCK_LIVE) {
        old.inherited = free_inherited(heap, address, stack);
        if (!old.inherited.start)
            blame_unknown_free(heap, block, stack);
        return old;
    }
    old.birth = block_birth(block);
    old.memory = (struct holder_memory){address, block_bytes(&heap->table, block),
                                        heap->sites->cohorts[block->cohort].site->key.stack, 0};
    block_set_freed(&heap->table, block, old.memory.allocated, stack);
    const struct block_watcher *watcher = &heap->sites->watcher;
    if (watcher->wants_heap)
        old.contents = watcher->lifted(watcher->context, &old.memory);
    return old;
}

static void place_contents(struct heap *heap, const struct moving_block *old, uint64_t address,
                           uint64_t bytes)
{
    const struct block_watcher *watcher = &heap->sites->watcher;
    if (old->contents)
        watcher->placed(watcher->context, old->contents, address, bytes, old->stack);
}

static void keep_inherited(struct heap *heap, struct inherited_block inherited)
{
    struct block *block = map_find(&heap->table.blocks, inherited.start);
    if (block && block->state == BLOCK_FREED)
        map_remove(&heap->table.blocks, block);
    scan_notes_add_inherited(heap->sites->process->scan_notes, inherited.start, inherited.bytes);
}

void heap_cancel_realloc(struct heap *heap, const struct moving_block *old)
{
    heap->open_reallocs--;
    if (old->inherited.start)
        keep_inherited(heap, old->inherited);
    if (!old->memory.start)
        return;
    struct block *block = block_table_claim(&heap->table, old->memory.start);
    if (block->state == BLOCK_LIVE)
        heap_drop_stale(heap, block);
    block_set_live(&heap->table, block, old->memory.bytes, old->birth);
    place_contents(heap, old, old->memory.start, old->memory.bytes);
}

void heap_end_realloc(struct heap *heap, const struct moving_block *old, uint64_t address,
                      uint64_t bytes, struct site *site)
{
    if (old->memory.start)
        sites_free(heap->sites, SPACE_HEAP, old->birth, heap_amount(heap, old->memory.bytes),
                   old->stack);
    heap->open_reallocs--;
    scan_notes_block_freed(heap->sites->process->scan_notes,
                           old->memory.start ?: old->inherited.start,
                           old->memory.bytes ?: old->inherited.bytes);
    heap_allocate(heap, address, bytes, site);
    place_contents(heap, old, address, bytes);
}

static bool may_have_died_in_free(const struct process *process)
{
    int signal = process->status;
    return process->ending == ENDING_UNKNOWN ||
           (process->ending == ENDING_SIGNAL &&
            (signal == SIGABRT || signal == SIGSEGV || signal == SIGBUS));
}

static const char own_advice[] =
    "; an allocator of the program's own may have a further function, or drop blocks all at once";

void heap_judge_unknowns(struct heap *heap)
{
    struct process *process = heap->sites->process;
    if (heap->carving)
        carving_judge(heap->carving);
    if (process->misses_heap || process->damaged)
        return;
    if (heap->unseen_allocations == 1 && may_have_died_in_free(process))
        misuses_add(process->misuses, &(struct misuse){.kind = MISUSE_INVALID_FREE,
                                                       .stack = heap->last_unknown_free});
    else if (heap->unseen_allocations)
        run_gap(process->run, process->id,
                "blocks were freed whose allocation was not seen: some code calls the allocator "
                "directly, or frees what it never allocated%s",
                heap->carving ? own_advice : "");
    /* After a double free, an allocator really does give out one block twice. */
    if (heap->unseen_frees && !process->freed_twice) {
        process->misses_heap = true;
        run_gap(process->run, process->id,
                "blocks were allocated again without a free being seen: some code calls the "
                "allocator directly%s",
                heap->carving ? own_advice : "");
    }
}
