/*
 * Finds the pointers in every block. Following them through the process instead would cost a
 * system call for each block of a scattered list; one sweep costs one for each window.
 */
#include "capture/capture.h"

#include "base/map.h"
#include "capture/pointers.h"

enum { WORD = sizeof(uint64_t), GAP_WORTH_READING = 8192, CACHED_NODES = 1 << 16 };

/* glibc rounds up to 24 bytes, and adds a remainder of 16 that is too small to split off. */
enum { MOST_SLACK_BYTES = 40 };

struct sweep {
    const struct capture *capture;
    struct graph *graph;
    const struct wire_layout *layout;
    uint32_t node;
    size_t edge_count, edge_room;
    bool is_full;
    bool has_end_pointers; /* to what may be empty arrays, which may not have been read yet */
    const uint64_t *prefetched, *window_end;
};

static bool make_room(struct sweep *sweep, size_t more)
{
    size_t needed = sweep->edge_count + more;
    if (needed <= sweep->edge_room)
        return true;
    struct edge *edges =
        needed < UINT32_MAX ? g_try_renew(struct edge, sweep->graph->edges, needed * 2) : NULL;
    if (edges) {
        sweep->graph->edges = edges;
        sweep->edge_room = MIN(needed * 2, UINT32_MAX);
    }
    return edges != NULL;
}

static void begin_window(struct sweep *sweep, const uint64_t *words, size_t count)
{
    sweep->window_end = words + count;
    sweep->prefetched = sweep->graph->count > CACHED_NODES ? words : sweep->window_end;
}

static inline void add_edge(struct sweep *sweep, uint64_t address, uint32_t target, uint64_t word)
{
    struct graph *graph = sweep->graph;
    if (target == NO_NODE || target == sweep->node)
        return;
    if (G_UNLIKELY(sweep->capture->left_pointers.count) &&
        capture_is_left_pointer(sweep->capture, sweep->node, address, word, target))
        return;
    uint64_t offset = address - graph->nodes[sweep->node].start;
    uint64_t inside = without_tag(word) - graph->nodes[target].start;
    if (inside)
        g_array_append_vals(
            graph->interiors,
            &(struct interior){(uint32_t)sweep->edge_count, (uint32_t)MIN(inside, UINT32_MAX)}, 1);
    graph->edges[sweep->edge_count++] =
        (struct edge){target, inside != 0, (uint32_t)MIN(offset, UINT32_MAX)};
}

static void add_edges(struct sweep *sweep, uint64_t address, const uint64_t *words, size_t bytes)
{
    struct graph *graph = sweep->graph;
    size_t count = bytes / WORD;
    if (sweep->is_full || (sweep->is_full = !make_room(sweep, 2 * count + bytes)))
        return;
    for (size_t i = 0; i < count; i++) {
        unsigned region = graph_region(graph, words[i]);
        if (!region)
            continue;
        uint64_t own_start = graph->nodes[sweep->node].start;
        if (region & REGION_HAS_TAGGED_SPAN || words[i] == own_start)
            graph_offer_tag(graph, address + i * WORD, words[i], own_start);
        if (words + i >= sweep->prefetched) {
            size_t ahead = MIN(sweep->window_end - (words + i), GRAPH_PREFETCH_WORDS);
            graph_prefetch(graph, words + i, ahead);
            sweep->prefetched = words + i + ahead;
        }
        uint32_t target = graph_find(graph, words[i]);
        uint32_t array = find_empty_array(graph, words[i], target);
        add_edge(sweep, address + i * WORD, target, words[i]);
        add_edge(sweep, address + i * WORD, array, words[i]);
        sweep->has_end_pointers |= array != NO_NODE;
    }
    size_t at = 0;
    for (uint32_t target; (target = find_packed_pointer(graph, words, bytes, &at)) != NO_NODE;)
        add_edge(sweep, address + at - 1, target, graph->nodes[target].start);
}

static void add_part_of_block(uint64_t address, const uint64_t *words, size_t bytes, void *sweep)
{
    begin_window(sweep, words, bytes / WORD);
    add_edges(sweep, address, words, bytes);
}

/* A program that asks how large its blocks really are may keep pointers in the slack. */
static struct wire_span words_of(const struct sweep *sweep, uint32_t index)
{
    const struct node *node = &sweep->graph->nodes[index];
    uint64_t start = (node->start + WORD - 1) / WORD * WORD, end = node->start + node->bytes;
    if (sweep->layout->uses_slack && node->site != ANCHOR_SITE) {
        end += MOST_SLACK_BYTES + (sweep->layout->has_size_classes ? node->bytes / 4 : 0);
        end = index + 1 < sweep->graph->count ? MIN(end, node[1].start) : end;
    }
    return (struct wire_span){start, MAX(start, end)};
}

/* The next blocks that one read can cover; none if the first alone is too large. */
static uint32_t end_of_window(const struct sweep *sweep)
{
    uint64_t start = words_of(sweep, sweep->node).start, end = start;
    uint32_t node = sweep->node;
    for (; node < sweep->graph->count; node++) {
        struct wire_span span = words_of(sweep, node);
        if (span.start > end + GAP_WORTH_READING || span.end > start + MEMORY_WINDOW_BYTES)
            break;
        end = span.end;
    }
    return node;
}

/* After its vtable, libstdc++ counts owners and weak pointers, and libc++ owners less one. */
static unsigned count_owners(uint64_t second_word)
{
    bool is_libcxx = second_word >> 32 == 0 || second_word == UINT64_MAX;
    return MIN((uint32_t)(second_word + is_libcxx), MANY_OWNERS);
}

static void link_window(struct sweep *sweep, struct memory *memory, uint32_t end)
{
    struct graph *graph = sweep->graph;
    struct wire_span window = {words_of(sweep, sweep->node).start, words_of(sweep, end - 1).end};
    const uint64_t *words = memory_window(memory, window);
    begin_window(sweep, words, (window.end - window.start) / WORD);
    for (; sweep->node < end; sweep->node++) {
        struct node *node = &graph->nodes[sweep->node];
        struct wire_span span = words_of(sweep, sweep->node);
        const uint64_t *own = words + (span.start - window.start) / WORD;
        size_t last = MIN(node->bytes, span.end - span.start) / WORD;
        /* In a slab, what points at a cell's end is the list of free cells. */
        node->ends_in_zero =
            last && !own[last - 1] && (last == 1 || !graph_site(graph, node->site)->is_carved);
        node->owners = last > 1 ? count_owners(own[1]) : MANY_OWNERS;
        graph->first_edge[sweep->node] = (uint32_t)sweep->edge_count;
        add_edges(sweep, span.start, own, span.end - span.start);
    }
}

/* Now that every block has been read, only empty arrays keep the pointers to their ends. */
static void drop_end_pointers(struct graph *graph)
{
    struct interior *interiors = (struct interior *)(void *)graph->interiors->data;
    uint32_t from = 0, to = 0, interior_from = 0, interior_to = 0;
    for (uint32_t node = 0; node < graph->count; node++) {
        for (; from < graph->first_edge[node + 1]; from++) {
            struct edge edge = graph->edges[from];
            const struct node *target = &graph->nodes[edge.target];
            uint32_t inside = edge.is_interior ? interiors[interior_from++].offset : 0;
            if (inside && inside == target->bytes && !target->ends_in_zero)
                continue;
            if (inside)
                interiors[interior_to++] = (struct interior){to, inside};
            graph->edges[to++] = edge;
        }
        graph->first_edge[node + 1] = to;
    }
    g_array_set_size(graph->interiors, interior_to);
}

bool capture_edges(struct capture *capture)
{
    struct graph *graph = capture->graph;
    struct sweep sweep = {.capture = capture, .graph = graph, .layout = &capture->layout};
    graph->first_edge = g_new(uint32_t, graph->count + 1);
    /* Most heaps need no more, and what is not used costs nothing. */
    make_room(&sweep, 2 * (size_t)graph->count);
    ask_for_huge_pages(graph->edges, sweep.edge_room * sizeof *graph->edges);
    ask_for_huge_pages(graph->first_edge, graph->count * sizeof *graph->first_edge);
    while (sweep.node < graph->count && !sweep.is_full) {
        uint32_t end = end_of_window(&sweep);
        if (end > sweep.node) {
            link_window(&sweep, &capture->memory, end);
            continue;
        }
        uint64_t head[2];
        bool has_head = graph->tags && memory_read(&capture->memory, graph->nodes[sweep.node].start,
                                                   head, sizeof head);
        graph->nodes[sweep.node].owners = has_head ? count_owners(head[1]) : MANY_OWNERS;
        graph->first_edge[sweep.node] = (uint32_t)sweep.edge_count;
        memory_each_window(&capture->memory, words_of(&sweep, sweep.node), NULL, add_part_of_block,
                           &sweep);
        sweep.node++;
    }
    graph->first_edge[graph->count] = (uint32_t)sweep.edge_count;
    if (sweep.has_end_pointers && !sweep.is_full)
        drop_end_pointers(graph);
    return !sweep.is_full;
}
