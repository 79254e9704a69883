/* Follows the allocator's memory, what is leaked on purpose, and what a fork passes on. */
#include "blocks/scan_notes.h"

#include "blocks/blocks.h"

/* Copying many at every fork would slow down a large program that only starts commands. */
enum { FEW_BLOCKS = 100000, MOST_IN_LARGE_COPIES = 4000000 };

/* A fork that failed leaves its notes behind. */
enum { MOST_UNBORN = 32 };

struct scan_notes *scan_notes_new(bool knows_inherited)
{
    struct scan_notes *notes = g_new(struct scan_notes, 1);
    *notes =
        (struct scan_notes){.allocator_spans = spans_new(),
                            .program_spans = spans_new(),
                            .recorder_spans = spans_new(),
                            .root_regions = g_array_new(FALSE, FALSE, sizeof(struct wire_span)),
                            .found = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
                            .inherited = MAP_OF(struct inherited_block),
                            .knows_inherited = knows_inherited};
    address_set_init(&notes->ignored);
    return notes;
}

void scan_notes_free(struct scan_notes *notes)
{
    g_queue_clear_full(&notes->unborn, (GDestroyNotify)scan_notes_free);
    g_array_unref(notes->allocator_spans);
    g_array_unref(notes->program_spans);
    g_array_unref(notes->recorder_spans);
    g_array_unref(notes->root_regions);
    g_array_unref(notes->found);
    address_set_clear(&notes->ignored);
    map_clear(&notes->inherited);
    g_free(notes);
}

void scan_notes_add_inherited(struct scan_notes *notes, uint64_t start, uint64_t bytes)
{
    ((struct inherited_block *)map_insert(&notes->inherited, start))->bytes = bytes;
    notes->small_inherited_bytes += bytes < BLOCK_IS_HUGE ? bytes : 0;
}

static int64_t allocations_of(const struct process *process)
{
    return process->blocks->sites.usage[SPACE_HEAP].total.count;
}

/* The child cannot tell when one is freed, so all stay roots. */
static void inherit_store(struct wire_span span, G_GNUC_UNUSED const struct site *site,
                          G_GNUC_UNUSED bool is_empty, void *notes)
{
    spans_add(((struct scan_notes *)notes)->program_spans, span);
}

void scan_notes_fork(struct process *parent, uint64_t fork)
{
    struct scan_notes *older = parent->scan_notes;
    const struct heap *heap = &parent->blocks->heap;
    size_t blocks = heap->table.live + older->inherited.count;
    size_t cost = heap->table.blocks.count + older->inherited.count > FEW_BLOCKS
                      ? MAX(blocks, heap->table.blocks.count)
                      : 0;
    if (!older->layout || !older->knows_inherited || heap->open_reallocs || parent->damaged ||
        older->in_large_copies + cost > MOST_IN_LARGE_COPIES)
        return;
    struct scan_notes *notes = scan_notes_new(true);
    notes->in_large_copies = older->in_large_copies += cost;
    notes->fork = fork;
    notes->allocations_at_fork = allocations_of(parent);
    g_array_append_vals(notes->allocator_spans, older->allocator_spans->data,
                        older->allocator_spans->len);
    g_array_append_vals(notes->program_spans, older->program_spans->data,
                        older->program_spans->len);
    g_array_append_vals(notes->root_regions, older->root_regions->data, older->root_regions->len);
    if (heap->carving)
        carving_each_store(heap->carving, inherit_store, notes);
    map_reserve(&notes->inherited, blocks);
    MAP_EACH (struct inherited_block, block, &older->inherited)
        scan_notes_add_inherited(notes, block->start, block->bytes);
    MAP_EACH (struct block, block, &heap->table.blocks)
        if (block->state == BLOCK_LIVE)
            scan_notes_add_inherited(notes, block->address, block_bytes(&heap->table, block));
    g_queue_push_tail(&older->unborn, notes);
    if (older->unborn.length > MOST_UNBORN)
        scan_notes_free(g_queue_pop_head(&older->unborn));
}

/* Other threads and fork handlers may have allocated since the copy, which is then of no use. */
static struct scan_notes *settle_fork(struct process *parent, uint64_t fork)
{
    GQueue *unborn = &parent->scan_notes->unborn;
    for (GList *link = unborn->head; link; link = link->next) {
        struct scan_notes *notes = link->data;
        if (notes->fork != fork)
            continue;
        if (notes->allocations_at_fork < 0 ||
            notes->allocations_at_fork == allocations_of(parent)) {
            notes->allocations_at_fork = -1;
            return notes;
        }
        g_queue_delete_link(unborn, link);
        scan_notes_free(notes);
        break;
    }
    return NULL;
}

void scan_notes_fork_done(struct process *parent, uint64_t fork)
{
    settle_fork(parent, fork);
}

void scan_notes_inherit(struct process *child, struct process *parent, uint64_t fork)
{
    struct scan_notes *notes = settle_fork(parent, fork);
    if (!notes)
        return;
    g_queue_remove(&parent->scan_notes->unborn, notes);
    scan_notes_free(child->scan_notes);
    child->scan_notes = notes;
}

static void note_user(struct scan_notes *notes, struct wire_span span, uint64_t user)
{
    spans_remove(notes->allocator_spans, span);
    spans_remove(notes->program_spans, span);
    spans_remove(notes->recorder_spans, span);
    if (user == WIRE_USED_BY_ALLOCATOR)
        spans_add(notes->allocator_spans, span);
    else if (user == WIRE_USED_BY_PROGRAM)
        spans_add(notes->program_spans, span);
    else if (user == WIRE_USED_BY_RECORDER)
        spans_add(notes->recorder_spans, span);
}

/* Regions may overlap, and each is taken back by itself. The latest usually goes first. */
static void note_root_region(GArray *regions, struct wire_span span, bool is_added)
{
    g_array_append_vals(regions, &span, is_added);
    for (unsigned i = regions->len; !is_added && i-- > 0;) {
        struct wire_span known = g_array_index(regions, struct wire_span, i);
        if (known.start == span.start && known.end == span.end) {
            g_array_remove_index_fast(regions, i);
            return;
        }
    }
}

void scan_notes_apply(struct scan_notes *notes, const struct event *event)
{
    const uint64_t *argument = event->argument;
    if (event->kind == WIRE_LAYOUT)
        notes->layout = argument[0];
    else if (event->kind == WIRE_MEMORY_USER)
        note_user(notes, (struct wire_span){argument[0], argument[0] + argument[1]}, argument[2]);
    else if (event->kind == WIRE_ROOT_REGION)
        note_root_region(
            notes->root_regions,
            (struct wire_span){argument[0], argument[0] + MIN(argument[1], ~argument[0])},
            argument[2]);
    else if (notes->layout && argument[0] && argument[0] == without_tag(argument[0]))
        address_set_add(&notes->ignored, argument[0]);
}

void scan_notes_forget_ignored(struct scan_notes *notes, uint64_t start, uint64_t bytes)
{
    address_set_find(&notes->ignored, start, bytes ?: 1, notes->found);
    for (unsigned i = 0; i < notes->found->len; i++)
        address_set_remove(&notes->ignored, g_array_index(notes->found, uint64_t, i));
}

struct inherited_block scan_notes_take_inherited(struct scan_notes *notes, uint64_t start)
{
    struct inherited_block *block = start ? map_find(&notes->inherited, start) : NULL;
    if (!block)
        return (struct inherited_block){0};
    struct inherited_block taken = *block;
    map_remove(&notes->inherited, block);
    notes->small_inherited_bytes -= taken.bytes < BLOCK_IS_HUGE ? taken.bytes : 0;
    return taken;
}
