/*
 * The memory of the recorder and the allocator, whose stale pointers would hide leaks. Roots are
 * whatever is left, so memory that we fail to recognize can never make a block look lost.
 */
#include "scan/scan.h"

#include <stdlib.h>
#include <wire/arena.h>

enum { STAT_START_OF_BREAK = 47 };

/* The heaps of glibc's further arenas are aligned to their largest size, and begin with this. */
enum { ARENA_HEAP_BYTES = 64 << 20, LONGEST_HEAP_HEADER = 64, SMALLEST_PAGE = 4096 };
struct arena_heap {
    uint64_t arena, previous, bytes, usable_bytes;
};

static void exclude_lanes(struct scan *scan)
{
    uint64_t link = scan->layout.lanes, lane;
    for (unsigned i = 0; i < WIRE_MAX_RINGS; i++, link = lane + scan->layout.lane_link) {
        if (!memory_read(&scan->memory, link, &lane, sizeof lane) || !lane)
            break;
        spans_add(scan->no_roots, (struct wire_span){lane, lane + scan->layout.lane_bytes});
    }
}

/* Reading a device can have effects, and takes long. */
static bool is_device(const struct area *area)
{
    return g_str_has_prefix(area->name, "anon_inode:") ||
           (g_str_has_prefix(area->name, "/dev/") && !g_str_has_prefix(area->name, "/dev/zero") &&
            !g_str_has_prefix(area->name, "/dev/shm/") &&
            !g_str_has_prefix(area->name, "/dev/hugepages/"));
}

/* Such as a font. Shared memory, on the other hand, may have been written and then protected. */
static bool is_file_to_read(const struct area *area)
{
    return area->shared && area->readable && !area->writable &&
           !g_str_has_suffix(area->name, " (deleted)") && !g_str_has_prefix(area->name, "/dev/");
}

static bool can_hold_pointers(const struct area *area)
{
    return !is_file_to_read(area) && !is_device(area) &&
           !g_str_has_prefix(area->name, "[v") && /* the kernel's: vdso, vvar, vsyscall */
           !g_str_has_prefix(area->name, "/memfd:" WIRE_ARENA_NAME_PREFIX);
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
        spans_add(spans, (struct wire_span){address, address + words[3]});
}

static void add_c_library_heap(struct scan *scan, const struct area *area, GArray *spans)
{
    if (g_str_equal(area->name, "[heap]")) {
        /* Without address randomization, the program's last globals share this area. */
        g_autofree char *start = thread_stat_field(scan->memory.tid, STAT_START_OF_BREAK);
        uint64_t address = start ? strtoull(start, NULL, 10) : 0;
        spans_add(spans, (struct wire_span){MAX(address, area->span.start), area->span.end});
    } else if (!area->has_file && area->writable) {
        uint64_t at = area->span.start + -area->span.start % ARENA_HEAP_BYTES;
        for (; at < area->span.end; at += ARENA_HEAP_BYTES)
            memory_each_window(&scan->memory,
                               (struct wire_span){at, at + sizeof(struct arena_heap)}, area,
                               add_arena_heap, spans);
    }
}

static void exclude_allocator(struct scan *scan)
{
    const struct scan_notes *notes = scan->process->scan_notes;
    g_autoptr(GArray) spans = g_array_copy(notes->allocator_spans);
    for (unsigned i = 0; i < scan->memory.areas->len; i++)
        add_c_library_heap(scan, &g_array_index(scan->memory.areas, struct area, i), spans);
    for (unsigned i = 0; i < notes->program_spans->len; i++)
        spans_remove(spans, g_array_index(notes->program_spans, struct wire_span, i));
    for (unsigned i = 0; i < spans->len; i++)
        spans_add(scan->no_roots, g_array_index(spans, struct wire_span, i));
}

void scan_exclude_dead_memory(struct scan *scan)
{
    for (unsigned i = 0; i < scan->memory.areas->len; i++) {
        const struct area *area = &g_array_index(scan->memory.areas, struct area, i);
        if (!can_hold_pointers(area))
            spans_add(scan->no_roots, area->span);
    }
    spans_add(scan->no_roots, scan->layout.recorder);
    spans_add(scan->no_roots, scan->layout.allocator);
    exclude_lanes(scan);
    if (scan->process->scan_notes->knows_inherited)
        exclude_allocator(scan);
}
