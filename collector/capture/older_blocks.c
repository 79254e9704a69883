/*
 * Finds the blocks that an attached process had before, by going through the chunks of glibc's
 * allocator. Each such block keeps alive all it points to. Memory that is not understood stays a
 * root, so a thread that was stopped half-way through malloc cannot make a block look lost.
 */
#include "capture/capture.h"

#include <string.h>
#include <unistd.h>

/* A chunk has two words before its block: the size of a free chunk before it, and its own. */
enum {
    WORD = sizeof(uint64_t),
    HEADER_BYTES = 2 * WORD,
    SMALLEST_CHUNK = 32,
    PREVIOUS_IN_USE = 1,
    IS_MAPPED = 2,
    FLAGS = 7,
    LINK_SHIFT = 12, /* a list's pointer is mixed with its own address, shifted by this */
    LONGEST_ARENA_HEADER = 4096, /* the first chunk comes after it */
    MOST_OLDER_BLOCKS = 20000000,
};

struct chunk {
    uint64_t previous_bytes, size, link;
};

struct walk {
    struct capture *capture;
    GArray *found; /* struct node */
    struct wire_span window;
    const uint64_t *words;
};

static struct chunk chunk_at(struct walk *walk, uint64_t address, uint64_t end)
{
    if (!walk->words || address < walk->window.start ||
        address + sizeof(struct chunk) > walk->window.end) {
        walk->window = (struct wire_span){address, MIN(end, address + MEMORY_WINDOW_BYTES)};
        walk->words = memory_window(&walk->capture->memory, walk->window);
    }
    const uint64_t *words = walk->words + (address - walk->window.start) / WORD;
    return (struct chunk){words[0], words[1], words[2]};
}

static uint64_t bytes_of(struct chunk chunk)
{
    return chunk.size & ~(uint64_t)FLAGS;
}

static bool is_plausible(struct chunk chunk, uint64_t room)
{
    uint64_t bytes = bytes_of(chunk);
    return !(chunk.size & IS_MAPPED) && bytes >= SMALLEST_CHUNK && bytes % HEADER_BYTES == 0 &&
           bytes <= room;
}

/* In a thread's cache or a fast bin, a free chunk looks as if it were in use. */
static bool is_cached(const struct walk *walk, uint64_t block, struct chunk chunk)
{
    uint64_t next = chunk.link ^ block >> LINK_SHIFT;
    return next % HEADER_BYTES == 0 && next == without_tag(next) &&
           map_find(&walk->capture->freed, block);
}

/* The first block within the span that was allocated since attaching, or NULL. */
static const struct node *new_block_in(const struct walk *walk, struct wire_span span)
{
    const struct graph *graph = walk->capture->graph;
    uint32_t index = graph_first_after(graph, span.start);
    return index < graph->count && graph->nodes[index].start < span.end ? &graph->nodes[index]
                                                                        : NULL;
}

static void add_block(struct walk *walk, struct wire_span span)
{
    struct node node = {
        .start = span.start, .bytes = span.end - span.start, .site = INHERITED_SITE};
    g_array_append_val(walk->found, node);
}

/* Gives how far the chunks made sense. The last of all is the free rest of the heap. */
static uint64_t walk_chunks(struct walk *walk, uint64_t at, uint64_t end)
{
    for (struct chunk chunk = chunk_at(walk, at, end), next; walk->found->len < MOST_OLDER_BLOCKS;
         at += bytes_of(chunk), chunk = next) {
        if (!is_plausible(chunk, end - at))
            return at;
        uint64_t after = at + bytes_of(chunk);
        struct wire_span block = {at + HEADER_BYTES, MIN(after + WORD, end)};
        const struct node *known = new_block_in(walk, block);
        if (after == end)
            return known ? at : end;
        next = chunk_at(walk, after, end);
        bool is_free = !(next.size & PREVIOUS_IN_USE);
        if ((is_free && next.previous_bytes != bytes_of(chunk)) ||
            (known && (is_free || known->start != block.start)))
            return at;
        if (!known && !is_free && !is_cached(walk, block.start, chunk))
            add_block(walk, block);
    }
    return at;
}

/* A heap may begin with an arena's bookkeeping, whose size differs between releases. */
static void walk_heap(struct walk *walk, struct wire_span heap)
{
    uint64_t last = MIN(heap.start + LONGEST_ARENA_HEADER, heap.end - SMALLEST_CHUNK);
    for (uint64_t at = heap.start + -heap.start % HEADER_BYTES; at <= last; at += HEADER_BYTES) {
        struct chunk first = chunk_at(walk, at, heap.end);
        if (first.previous_bytes || !(first.size & PREVIOUS_IN_USE))
            continue;
        unsigned found_before = walk->found->len;
        uint64_t reached = walk_chunks(walk, at, heap.end);
        if (reached == heap.end || reached > at + LONGEST_ARENA_HEADER) {
            spans_add(walk->capture->no_roots, (struct wire_span){heap.start, reached});
            return;
        }
        g_array_set_size(walk->found, found_before);
    }
}

struct mapped_search {
    struct walk *walk;
    struct wire_span rest;
};

/* A large block has whole pages of its own, and a header that says so. */
static void find_mapped_chunks(uint64_t address, const uint64_t *words, size_t bytes, void *context)
{
    struct mapped_search *search = context;
    uint64_t page = (uint64_t)getpagesize();
    for (uint64_t offset = -address % page; offset + HEADER_BYTES <= bytes; offset += page) {
        uint64_t at = address + offset, size = words[offset / WORD + 1];
        struct wire_span block = {at + HEADER_BYTES, at + size - IS_MAPPED};
        if (at < search->rest.start || words[offset / WORD] || size % page != IS_MAPPED ||
            size < page || size - IS_MAPPED > search->rest.end - at ||
            new_block_in(search->walk, block))
            continue;
        add_block(search->walk, block);
        search->rest.start = block.end;
    }
}

void capture_older_blocks(struct capture *capture)
{
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct node));
    struct walk walk = {capture, .found = found};
    AREAS_EACH (area, &capture->areas) {
        g_autoptr(GArray) heaps = g_array_new(FALSE, FALSE, sizeof(struct wire_span));
        capture_list_heaps(capture, area, heaps);
        walk.words = NULL; /* others have read into it since */
        struct wire_span rest = area->span, part;
        for (unsigned i = 0; i < heaps->len; i++)
            walk_heap(&walk, g_array_index(heaps, struct wire_span, i));
        while (!*area->name && area->writable && area_can_hold_pointers(area) &&
               spans_next_gap(heaps, &rest, &part))
            memory_each_window(&capture->memory, part, area, find_mapped_chunks,
                               &(struct mapped_search){&walk, part});
    }
    struct graph *graph = capture->graph;
    size_t spare = (capture->anchors ? capture->anchors->len : 0) + 1;
    graph->nodes = g_renew(struct node, graph->nodes, graph->count + found->len + spare);
    memset(graph->nodes + graph->count, 0, (found->len + spare) * sizeof *graph->nodes);
    for (unsigned i = 0; i < found->len; i++) {
        graph->nodes[graph->count++] = g_array_index(found, struct node, i);
        capture->older_bytes += g_array_index(found, struct node, i).bytes;
    }
    graph->has_rounded_blocks = true;
    capture->older_count = found->len;
    graph_index(graph);
}
