/*
 * The memory behind the program's own allocators. What a store has besides its blocks may be in
 * use, so it stays a root, less the pointers that freed blocks left in it. An empty store is a
 * node.
 */
#include "capture/capture.h"

#include "blocks/blocks.h"

struct listing {
    struct capture *capture;
    const struct process *process;
    GHashTable *numbers; /* of the graph's sites, by struct site */
};

static uint32_t number_of(struct listing *listing, const struct site *site)
{
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(listing->numbers, site));
    if (!number) {
        number = capture_add_site(listing->capture, listing->process, site);
        g_hash_table_insert(listing->numbers, (void *)site, GUINT_TO_POINTER(number));
    }
    g_array_index(listing->capture->graph->sites, struct graph_site, number).makes_stores = true;
    return number;
}

static void take_store(struct wire_span span, const struct site *site, bool is_empty, void *context)
{
    struct listing *listing = context;
    struct capture *capture = listing->capture;
    uint32_t number = site ? number_of(listing, site) : INHERITED_SITE;
    if (is_empty)
        capture_add_node(capture, span.start, span.end - span.start, number);
    else if (capture->program_spans)
        spans_add(capture->program_spans, span);
}

void capture_take_stores(struct capture *capture, const struct process *process,
                         GHashTable *site_numbers)
{
    const struct carving *carving = process->blocks->heap.carving;
    capture->left_pointers = carving_left_pointers(carving);
    carving_each_store(carving, take_store, &(struct listing){capture, process, site_numbers});
}

static bool is_like_store(const struct graph *graph, uint32_t node)
{
    return graph_site(graph, graph->nodes[node].site)->makes_stores;
}

/* A link of a free list may equal what the block held before, and leads to the allocator's own. */
bool capture_is_left_pointer(const struct capture *capture, uint32_t source, uint64_t address,
                             uint64_t word, uint32_t target)
{
    if (source != NO_NODE && !is_like_store(capture->graph, source))
        return false;
    const struct left_pointer *left = map_find(&capture->left_pointers, address);
    return left && left->value == word && !is_like_store(capture->graph, target);
}
