/*
 * Finds the pointers in every block. Following them through the process instead would cost a
 * system call for each block of a scattered list; one sweep costs one for each window.
 */
#include "scan/graph.h"

#include "base/map.h"

enum { WORD = sizeof(uint64_t), GAP_WORTH_READING = 8192, CACHED_NODES = 1 << 16 };

/* glibc rounds up to 24 bytes, and adds a remainder of 16 that is too small to split off. */
enum { MOST_SLACK_BYTES = 40 };

/* An edge to what may be an empty array, which may not have been read yet. */
struct guess {
    uint32_t edge, from;
};

struct sweep {
    struct graph *graph;
    enum slack slack;
    uint32_t node;
    bool is_full;
    GArray *guesses; /* struct guess */
    const uint64_t *prefetched, *window_end;
};

static bool make_room(struct graph *graph, size_t more)
{
    size_t needed = graph->edge_count + more;
    if (needed <= graph->edge_room)
        return true;
    uint32_t *edges = needed < UINT32_MAX ? g_try_renew(uint32_t, graph->edges, needed * 2) : NULL;
    if (edges) {
        graph->edges = edges;
        graph->edge_room = MIN(needed * 2, UINT32_MAX);
    }
    return edges != NULL;
}

static void begin_window(struct sweep *sweep, const uint64_t *words, size_t count)
{
    sweep->window_end = words + count;
    sweep->prefetched = sweep->graph->count > CACHED_NODES ? words : sweep->window_end;
}

static void add_edges(struct sweep *sweep, const uint64_t *words, size_t bytes)
{
    struct graph *graph = sweep->graph;
    size_t count = bytes / WORD;
    if (sweep->is_full || (sweep->is_full = !make_room(graph, 2 * count + bytes)))
        return;
    uint32_t previous = sweep->node;
    for (size_t i = 0; i < count; i++) {
        if (!graph_may_contain(graph, words[i]))
            continue;
        if (words + i >= sweep->prefetched) {
            size_t ahead = MIN(sweep->window_end - (words + i), GRAPH_PREFETCH_WORDS);
            graph_prefetch(graph, words + i, ahead);
            sweep->prefetched = words + i + ahead;
        }
        uint32_t target = graph_find(graph, words[i]);
        if (target != NO_NODE && target != previous && target != sweep->node)
            graph->edges[graph->edge_count++] = previous = target;
        uint32_t array = graph_find_empty_array(graph, words[i], target);
        if (array != NO_NODE) {
            g_array_append_vals(sweep->guesses,
                                &(struct guess){(uint32_t)graph->edge_count, sweep->node}, 1);
            graph->edges[graph->edge_count++] = array;
        }
    }
    size_t at = 0;
    for (uint32_t target; (target = graph_next_packed(graph, words, bytes, &at)) != NO_NODE;)
        graph->edges[graph->edge_count++] = target;
}

static void add_part_of_block(G_GNUC_UNUSED uint64_t address, const uint64_t *words, size_t bytes,
                              void *sweep)
{
    begin_window(sweep, words, bytes / WORD);
    add_edges(sweep, words, bytes);
}

static struct wire_span words_of(const struct sweep *sweep, uint32_t index)
{
    const struct node *node = &sweep->graph->nodes[index];
    uint64_t start = (node->start + WORD - 1) / WORD * WORD, end = node->start + node->bytes;
    if (sweep->slack != SLACK_NONE) {
        end += MOST_SLACK_BYTES + (sweep->slack == SLACK_OF_SIZE_CLASSES ? node->bytes / 4 : 0);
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

static void link_window(struct sweep *sweep, struct memory *memory, uint32_t end)
{
    struct graph *graph = sweep->graph;
    struct wire_span window = {words_of(sweep, sweep->node).start, words_of(sweep, end - 1).end};
    const uint64_t *words = memory_window(memory, window);
    begin_window(sweep, words, (window.end - window.start) / WORD);
    for (; sweep->node < end; sweep->node++) {
        struct wire_span span = words_of(sweep, sweep->node);
        graph->nodes[sweep->node].first_edge = (uint32_t)graph->edge_count;
        const uint64_t *own = words + (span.start - window.start) / WORD;
        size_t last = MIN(graph->nodes[sweep->node].bytes, span.end - span.start) / WORD;
        graph->nodes[sweep->node].ends_in_zero = last && !own[last - 1];
        add_edges(sweep, own, span.end - span.start);
    }
}

bool graph_link(struct graph *graph, struct memory *memory, enum slack slack)
{
    g_autoptr(GArray) guesses = g_array_new(FALSE, FALSE, sizeof(struct guess));
    struct sweep sweep = {.graph = graph, .slack = slack, .guesses = guesses};
    /* Most heaps need no more, and what is not used costs nothing. */
    make_room(graph, 2 * (size_t)graph->count);
    ask_for_huge_pages(graph->edges, graph->edge_room * sizeof *graph->edges);
    while (sweep.node < graph->count && !sweep.is_full) {
        uint32_t end = end_of_window(&sweep);
        if (end > sweep.node) {
            link_window(&sweep, memory, end);
            continue;
        }
        graph->nodes[sweep.node].first_edge = (uint32_t)graph->edge_count;
        memory_each_window(memory, words_of(&sweep, sweep.node), NULL, add_part_of_block, &sweep);
        sweep.node++;
    }
    graph->nodes[graph->count].first_edge = (uint32_t)graph->edge_count;
    for (unsigned i = 0; i < guesses->len; i++) {
        struct guess guess = g_array_index(guesses, struct guess, i);
        if (!graph->nodes[graph->edges[guess.edge]].ends_in_zero)
            graph->edges[guess.edge] = guess.from;
    }
    return !sweep.is_full;
}
