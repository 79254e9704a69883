/* The kernel joins neighbouring areas, so its list is cut by what the events have told. */
#include "resident/zones.h"

#include "blocks/mappings.h"
#include "blocks/started_threads.h"
#include "capture/areas.h"

#include <unistd.h>
#include <wire/arena.h>

#define SPAN(spans, index) g_array_index(spans, struct wire_span, index)

static void add_pages(GArray *spans, uint64_t start, uint64_t bytes)
{
    uint64_t page = (uint64_t)getpagesize();
    spans_add(spans,
              (struct wire_span){start / page * page, (start + bytes + page - 1) / page * page});
}

/* Both are in order, so each addition is at the end. */
static GArray *common_spans(const GArray *a, const GArray *b)
{
    GArray *common = spans_new();
    for (unsigned i = 0; i < a->len; i++)
        for (unsigned k = spans_first_after(b, SPAN(a, i).start);
             k < b->len && SPAN(b, k).start < SPAN(a, i).end; k++)
            spans_add(common, span_overlap(SPAN(a, i), SPAN(b, k)));
    return common;
}

static GArray *spans_without(const GArray *all, const GArray *taken)
{
    GArray *left = spans_new();
    for (unsigned i = 0; i < all->len; i++)
        for (struct wire_span rest = SPAN(all, i), gap; spans_next_gap(taken, &rest, &gap);)
            spans_add(left, gap);
    return left;
}

/* A further heap of glibc's starts at a multiple of its largest size, and reserves up to the next.
 */
static bool is_arena_heap(const struct area *area, const struct area *following)
{
    uint64_t limit = area->span.end + -area->span.end % ARENA_HEAP_BYTES;
    return !*area->name && area->writable && area->span.start % ARENA_HEAP_BYTES == 0 &&
           (area->span.end == limit || (following && following->span.start == area->span.end &&
                                        !following->readable && following->span.end >= limit));
}

static bool is_shared_memory(const struct area *area)
{
    static const char *const starts[] = {
        "/dev/zero", "/dev/shm/", "/memfd:", "/SYSV", "[anon", NULL};
    for (const char *const *start = starts; area->shared && *start; start++)
        if (g_str_has_prefix(area->name, *start))
            return true;
    return false;
}

static void read_areas(GArray **claims, pid_t tid)
{
    struct areas areas = {0};
    areas_list_briefly(&areas, tid);
    AREAS_EACH (area, &areas) {
        if (!area->readable && !area->writable)
            continue;
        if (g_str_has_prefix(area->name, "/memfd:" WIRE_ARENA_NAME_PREFIX))
            spans_add(claims[ZONE_RINGS], area->span);
        else if (is_shared_memory(area))
            spans_add(claims[ZONE_SHARED], area->span);
        else if (!area->shared && !g_str_has_prefix(area->name, "[v") &&
                 (!area->has_file || area->writable))
            spans_add(claims[ZONE_REST], area->span);
        if (g_str_equal(area->name, "[stack]"))
            spans_add(claims[ZONE_STACKS], area->span);
        else if (g_str_equal(area->name, "[heap]") ||
                 is_arena_heap(area, area + 1 < area_end ? area + 1 : NULL))
            spans_add(claims[ZONE_HEAP], area->span);
    }
    areas_clear(&areas);
}

static int by_address(const void *left, const void *right)
{
    const struct huge_size *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

static int64_t add_large_blocks(GArray *spans, const struct heap *heap)
{
    g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof(struct huge_size));
    MAP_EACH (struct huge_size, block, &heap->table.huge_sizes)
        g_array_append_vals(blocks, block, 1);
    g_array_sort(blocks, by_address);
    struct block_count sum = {0};
    for (unsigned i = 0; i < blocks->len; i++) {
        struct huge_size block = g_array_index(blocks, struct huge_size, i);
        add_pages(spans, block.address, block.bytes);
        block_count_add(&sum, heap_amount(heap, block.bytes));
    }
    return sum.bytes;
}

static void add_mapping(const struct holder_memory *mapping, void *spans)
{
    add_pages(spans, mapping->start, mapping->bytes);
}

static void add_all(GArray *spans, const GArray *more)
{
    for (unsigned i = 0; i < more->len; i++)
        add_pages(spans, SPAN(more, i).start, SPAN(more, i).end - SPAN(more, i).start);
}

void zones_find(struct zones *zones, const struct process *process, pid_t tid)
{
    GArray **spans = zones->spans;
    for (enum zone zone = 0; zone < ZONES; zone++)
        spans[zone] = spans_new();
    read_areas(spans, tid);
    add_all(spans[ZONE_RECORDER], process->scan_notes->recorder_spans);
    add_all(spans[ZONE_HEAP], process->scan_notes->allocator_spans);
    if (process->blocks->heap.carving)
        add_all(spans[ZONE_HEAP], carving_mapped_stores(process->blocks->heap.carving));
    add_all(spans[ZONE_STACKS], process->blocks->threads->stacks);
    mappings_each(process->blocks->mappings, add_mapping, spans[ZONE_MAPPINGS]);
    zones->large_bytes = add_large_blocks(spans[ZONE_LARGE_BLOCKS], &process->blocks->heap);
    g_autoptr(GArray) allocator = spans_without(spans[ZONE_HEAP], spans[ZONE_MAPPINGS]);
    zones->allocator = common_spans(allocator, spans[ZONE_REST]);
    for (enum zone zone = 0; zone < ZONE_REST; zone++) {
        g_autoptr(GArray) claimed = spans[zone];
        g_autoptr(GArray) left = spans[ZONE_REST];
        spans[zone] = common_spans(claimed, left);
        spans[ZONE_REST] = spans_without(left, claimed);
    }
}

void zones_clear(struct zones *zones)
{
    for (enum zone zone = 0; zone < ZONES; zone++)
        g_array_unref(zones->spans[zone]);
    g_array_unref(zones->allocator);
}
