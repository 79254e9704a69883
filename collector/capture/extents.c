/* Finds the pointers to extents, in one sweep. All other live memory is a root, lost blocks too. */
#include "capture/extents.h"

#include "blocks/blocks.h"
#include "capture/pointers.h"

enum { WORD = sizeof(uint64_t), ANY_ROOT = 1 };

struct link {
    uint32_t from, to;
};

struct sweep {
    const struct capture *capture;
    struct graph *graph;
    GArray *links;
    bool *is_rooted; /* for each node */
    bool knows_heap; /* so what lies between its blocks is free */
    const uint32_t *heap_roots;
    stack_id *lost_holder; /* for each node: the stack of a lost block that points to it, or 0 */
};

static bool is_free_space(const struct sweep *sweep, uint64_t address)
{
    const struct capture *capture = sweep->capture;
    const GArray *spans = capture->allocator_spans;
    if (!sweep->knows_heap)
        return false;
    unsigned index = spans_first_after(spans, address);
    return index < spans->len && g_array_index(spans, struct wire_span, index).start <= address &&
           graph_find(capture->graph, address) == NO_NODE;
}

static stack_id lost_block_at(const struct sweep *sweep, uint64_t address)
{
    const struct graph *heap = sweep->capture->graph;
    uint32_t node = sweep->heap_roots ? graph_find(heap, address) : NO_NODE;
    return node == NO_NODE || sweep->heap_roots[node]
               ? 0
               : graph_site(heap, heap->nodes[node].site)->stack;
}

static void take_pointer(struct sweep *sweep, uint64_t address, uint32_t target)
{
    if (target == NO_NODE || sweep->is_rooted[target])
        return;
    uint32_t from = graph_find(sweep->graph, address);
    stack_id holder = from == NO_NODE ? lost_block_at(sweep, address) : 0;
    if (holder)
        sweep->lost_holder[target] = holder;
    else if (from == NO_NODE)
        sweep->is_rooted[target] = !is_free_space(sweep, address);
    else if (from != target)
        g_array_append_vals(sweep->links, &(struct link){from, target}, 1);
}

static void take_memory(uint64_t address, const uint64_t *words, size_t bytes, void *context)
{
    struct sweep *sweep = context;
    const struct graph *graph = sweep->graph;
    for (size_t i = 0; i < bytes / WORD; i++) {
        if (!graph_may_contain(graph, words[i]))
            continue;
        uint32_t node = graph_find(graph, words[i]);
        take_pointer(sweep, address + i * WORD, node);
        take_pointer(sweep, address + i * WORD, find_empty_array(graph, words[i], node));
    }
    size_t at = 0;
    for (uint32_t node; (node = find_packed_pointer(graph, words, bytes, &at)) != NO_NODE;)
        take_pointer(sweep, address + at - 1, node);
}

static void sweep_memory(struct sweep *sweep, struct capture *capture)
{
    g_array_set_size(capture->no_roots, 0);
    capture_exclude_dead_memory(capture);
    const GArray *heap = capture->allocator_spans;
    for (unsigned i = 0; heap && i < heap->len; i++)
        spans_remove(capture->no_roots, g_array_index(heap, struct wire_span, i));
    capture_exclude_dead_stacks(capture);
    /* What this leaves unread must cast no doubt on the heap's graph. */
    struct memory memory;
    memory_open(&memory, capture->memory.tid);
    AREAS_EACH (area, &capture->areas) {
        struct wire_span rest = area->span, part;
        while (area_can_hold_pointers(area) && spans_next_gap(capture->no_roots, &rest, &part))
            memory_each_window(&memory, part, area, take_memory, sweep);
    }
    memory_close(&memory);
}

static void take_word(struct sweep *sweep, uint64_t word)
{
    take_pointer(sweep, 0, graph_find(sweep->graph, word));
}

static void take_words(struct sweep *sweep, const GArray *words)
{
    for (unsigned i = 0; i < words->len; i++)
        take_word(sweep, g_array_index(words, uint64_t, i));
}

static void take_words_outside_memory(struct sweep *sweep, struct capture *capture,
                                      const struct scan_notes *notes)
{
    for (unsigned i = 0; i < capture->threads->len; i++) {
        take_words(sweep, g_array_index(capture->threads, struct thread, i).registers);
        take_word(sweep, g_array_index(capture->threads, struct thread, i).stack);
    }
    capture_take_kernel_words(capture);
    take_words(sweep, capture->kernel_words);
    const struct graph *graph = sweep->graph;
    for (uint32_t i = 0; i < graph->count && !address_set_is_empty(&notes->ignored); i++) {
        address_set_find(&notes->ignored, graph->nodes[i].start, graph->nodes[i].bytes,
                         notes->found);
        take_words(sweep, notes->found);
    }
}

/* They come last, so they get only what no other root reaches. */
static void add_lost_roots(const struct sweep *sweep)
{
    struct graph *graph = sweep->graph;
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (uint32_t node = 0; node < graph->count; node++) {
        stack_id stack = sweep->lost_holder[node];
        if (!stack)
            continue;
        struct root_pointer pointer = {
            .root = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, GUINT_TO_POINTER(stack))),
            .target = node};
        if (!pointer.root) {
            pointer.root = graph->roots->len;
            g_array_append_vals(graph->roots, &(struct root){.kind = ROOT_LOST, .stack = stack}, 1);
            g_hash_table_insert(numbers, GUINT_TO_POINTER(stack), GUINT_TO_POINTER(pointer.root));
        }
        g_array_append_val(graph->root_pointers, pointer);
    }
}

static void complete_graph(const struct sweep *sweep)
{
    struct graph *graph = sweep->graph;
    const struct link *links = (const struct link *)(const void *)sweep->links->data;
    graph->first_edge = g_new0(uint32_t, graph->count + 1);
    graph->edges = g_new0(struct edge, sweep->links->len + 1); /* never NULL */
    for (unsigned i = 0; i < sweep->links->len; i++)
        graph->first_edge[links[i].from]++;
    for (uint32_t node = 1; node <= graph->count; node++)
        graph->first_edge[node] += graph->first_edge[node - 1];
    for (unsigned i = 0; i < sweep->links->len; i++)
        graph->edges[--graph->first_edge[links[i].from]].target = links[i].to;
    for (uint32_t node = 0; node < graph->count; node++)
        if (sweep->is_rooted[node])
            g_array_append_vals(graph->root_pointers,
                                &(struct root_pointer){.root = ANY_ROOT, .target = node}, 1);
}

struct graph *capture_extents(struct capture *capture, const struct process *process,
                              const uint32_t *heap_roots)
{
    struct graph *graph = extents_list(capture, process);
    if (!graph)
        return NULL;
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(struct link));
    g_autofree bool *is_rooted = g_new0(bool, graph->count);
    bool knows_heap = capture->allocator_spans && !capture->layout.uses_slack &&
                      !process->blocks->heap.open_reallocs;
    g_autofree stack_id *lost_holder = g_new0(stack_id, graph->count);
    struct sweep sweep = {capture, graph, links, is_rooted, knows_heap, heap_roots, lost_holder};
    bool has_areas = (capture->areas.all && capture->areas.all->len) ||
                     areas_list(&capture->areas, capture->memory.tid, false);
    take_words_outside_memory(&sweep, capture, process->scan_notes);
    sweep_memory(&sweep, capture);
    complete_graph(&sweep);
    add_lost_roots(&sweep);
    if (!has_areas || !capture_is_still_there(capture))
        g_clear_pointer(&graph, graph_free);
    return graph;
}
