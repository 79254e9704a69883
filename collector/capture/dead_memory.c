/*
 * The memory of the recorder and the allocator, whose stale pointers would hide leaks. Roots are
 * whatever is left, so memory that we fail to recognize can never make a block look lost.
 */
#include "capture/capture.h"

#include <wire/arena.h>

/* The heaps of glibc's further arenas begin with this. */
enum { LONGEST_HEAP_HEADER = 64, SMALLEST_PAGE = 4096 };
struct arena_heap {
    uint64_t arena, previous, bytes, usable_bytes;
};

static void exclude_lanes(struct capture *capture)
{
    uint64_t link = capture->layout.lanes, lane;
    for (unsigned i = 0; i < WIRE_MAX_RINGS; i++, link = lane + capture->layout.lane_link) {
        if (!memory_read(&capture->memory, link, &lane, sizeof lane) || !lane)
            break;
        spans_add(capture->no_roots, (struct wire_span){lane, lane + capture->layout.lane_bytes});
        uint64_t memo, bytes;
        if (memory_read(&capture->memory, lane + capture->layout.lane_memo, &memo, sizeof memo) &&
            memory_read(&capture->memory, lane + capture->layout.lane_memo_bytes, &bytes,
                        sizeof bytes))
            spans_add(capture->no_roots, (struct wire_span){memo, memo + bytes});
    }
}

static bool is_arena_heap(const struct arena_heap *heap)
{
    return heap->arena % ARENA_HEAP_BYTES - 1 < LONGEST_HEAP_HEADER &&
           heap->arena >= ARENA_HEAP_BYTES && heap->previous % ARENA_HEAP_BYTES == 0 &&
           heap->bytes && heap->bytes % SMALLEST_PAGE == 0 && heap->bytes <= heap->usable_bytes &&
           heap->usable_bytes <= ARENA_HEAP_BYTES;
}

static void add_arena_heap(uint64_t address, const uint64_t *words, size_t bytes, void *spans)
{
    if (bytes == sizeof(struct arena_heap) &&
        is_arena_heap(&(struct arena_heap){words[0], words[1], words[2], words[3]}))
        g_array_append_vals(spans, &(struct wire_span){address, address + words[2]}, 1);
}

void capture_list_heaps(struct capture *capture, const struct area *area, GArray *spans)
{
    if (g_str_equal(area->name, "[heap]")) {
        /* Without address randomization, the program's last globals share this area. */
        struct wire_span heap = {MAX(capture->start_of_break, area->span.start), area->span.end};
        g_array_append_vals(spans, &heap, heap.start < heap.end);
    } else if (!area->has_file && area->writable && !area->is_untouched) {
        uint64_t at = area->span.start + -area->span.start % ARENA_HEAP_BYTES;
        for (; at < area->span.end; at += ARENA_HEAP_BYTES)
            memory_each_window(&capture->memory,
                               (struct wire_span){at, at + sizeof(struct arena_heap)}, area,
                               add_arena_heap, spans);
    }
}

static void exclude_allocator(struct capture *capture)
{
    GArray *spans = capture->allocator_spans;
    g_autoptr(GArray) heaps = g_array_new(FALSE, FALSE, sizeof(struct wire_span));
    AREAS_EACH (area, &capture->areas)
        capture_list_heaps(capture, area, heaps);
    for (unsigned i = 0; i < heaps->len; i++)
        spans_add(spans, g_array_index(heaps, struct wire_span, i));
    for (unsigned i = 0; i < capture->program_spans->len; i++)
        spans_remove(spans, g_array_index(capture->program_spans, struct wire_span, i));
    for (unsigned i = 0; i < spans->len; i++)
        spans_add(capture->no_roots, g_array_index(spans, struct wire_span, i));
}

void capture_exclude_dead_memory(struct capture *capture)
{
    AREAS_EACH (area, &capture->areas)
        if (!area_can_hold_pointers(area))
            spans_add(capture->no_roots, area->span);
    spans_add(capture->no_roots, capture->layout.recorder);
    spans_add(capture->no_roots, capture->layout.allocator);
    exclude_lanes(capture);
    if (capture->allocator_spans)
        exclude_allocator(capture);
}
