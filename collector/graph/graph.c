/* Sorts blocks in place and finds the one around an address in about two memory accesses. */
#include "graph/graph.h"

#include "base/map.h"

#include <stdlib.h>

enum { RADIX = 256, FEW_NODES = 48, CLUSTER_GAP_BYTES = 16 << 20, NODES_IN_BUCKET = 4 };

/* Blocks that lie near each other. Each bucket names the first block that ends after its start. */
struct cluster {
    struct wire_span span;
    uint32_t first_bucket;
    unsigned shift; /* of an offset, to give its bucket */
};

struct graph *graph_new(size_t most_nodes)
{
    enum { NAME_CHUNK_BYTES = 4096 };
    struct graph *graph = g_new0(struct graph, 1);
    graph->nodes = g_new0(struct node, most_nodes + 1);
    ask_for_huge_pages(graph->nodes, most_nodes * sizeof(struct node));
    graph->interiors = g_array_new(FALSE, FALSE, sizeof(struct interior));
    graph->sites = g_array_new(FALSE, TRUE, sizeof(struct graph_site));
    graph->roots = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct root)), 1);
    graph->root_pointers = g_array_new(FALSE, FALSE, sizeof(struct root_pointer));
    graph->storages = g_array_new(FALSE, FALSE, sizeof(struct thread_storage));
    graph->names = g_string_chunk_new(NAME_CHUNK_BYTES);
    graph->clusters = g_array_new(FALSE, FALSE, sizeof(struct cluster));
    return graph;
}

void graph_free(struct graph *graph)
{
    if (!graph)
        return;
    GArray *arrays[] = {graph->interiors,     graph->sites,    graph->roots,
                        graph->root_pointers, graph->clusters, graph->storages};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_clear_pointer(&graph->tags, g_array_unref);
    g_clear_pointer(&graph->tagged_spans, g_array_unref);
    g_clear_pointer(&graph->frames, g_array_unref);
    g_string_chunk_free(graph->names);
    g_free(graph->nodes);
    g_free(graph->first_edge);
    g_free(graph->edges);
    g_free(graph->buckets);
    g_free(graph);
}

static void sort_few(struct node *nodes, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct node moving = nodes[i];
        size_t at = i;
        for (; at > 0 && nodes[at - 1].start > moving.start; at--)
            nodes[at] = nodes[at - 1];
        nodes[at] = moving;
    }
}

/* The least shift that brings `width` below `limit`. */
static unsigned shift_to_fit(uint64_t width, uint64_t limit)
{
    unsigned shift = 0;
    while (width >> shift >= limit)
        shift++;
    return shift;
}

/* A radix sort. qsort would take five times as long, and a second array. */
static void sort(struct node *nodes, size_t count)
{
    if (count <= FEW_NODES) {
        sort_few(nodes, count);
        return;
    }
    uint64_t low = UINT64_MAX, high = 0;
    for (size_t i = 0; i < count; i++) {
        low = MIN(low, nodes[i].start);
        high = MAX(high, nodes[i].start);
    }
    unsigned shift = shift_to_fit(high - low, RADIX);
    size_t next[RADIX], end[RADIX] = {0};
    for (size_t i = 0; i < count; i++)
        end[(nodes[i].start - low) >> shift]++;
    for (size_t digit = 0, sum = 0; digit < RADIX; digit++) {
        next[digit] = sum;
        end[digit] = sum += end[digit];
    }
    for (size_t digit = 0; digit < RADIX; digit++) {
        while (next[digit] < end[digit]) {
            struct node moving = nodes[next[digit]];
            for (size_t home; (home = (moving.start - low) >> shift) != digit;) {
                struct node displaced = nodes[next[home]];
                nodes[next[home]++] = moving;
                __builtin_prefetch(&nodes[next[home]] + 4, 1);
                moving = displaced;
            }
            nodes[next[digit]++] = moving;
        }
    }
    for (size_t digit = 0, from = 0; shift && digit < RADIX; from = end[digit++])
        sort(nodes + from, end[digit] - from);
}

static void add_cluster(struct graph *graph, uint32_t first, uint32_t end, GArray *buckets)
{
    struct cluster cluster = {.span = {graph->nodes[first].start, node_end(&graph->nodes[end - 1])},
                              .first_bucket = buckets->len};
    uint64_t width = cluster.span.end - cluster.span.start;
    cluster.shift = shift_to_fit(width, 2 * (end - first) / NODES_IN_BUCKET + 1);
    /* One more than is needed, so that each bucket has a next. */
    uint32_t node = first;
    for (uint64_t bucket = 0; bucket <= (width >> cluster.shift) + 1; bucket++) {
        uint64_t start = cluster.span.start + (bucket << cluster.shift);
        while (node + 1 < end && node_end(&graph->nodes[node]) <= start)
            node++;
        g_array_append_val(buckets, node);
    }
    g_array_append_val(graph->clusters, cluster);
    for (uint64_t region = cluster.span.start >> REGION_SHIFT;
         region <= cluster.span.end >> REGION_SHIFT; region++)
        graph->regions[region_of(region << REGION_SHIFT)] |= REGION_HAS_BLOCKS;
}

void graph_index(struct graph *graph)
{
    struct node *nodes = graph->nodes;
    sort(nodes, graph->count);
    g_array_set_size(graph->clusters, 0);
    g_free(graph->buckets);
    graph->has_low_blocks = nodes[0].start >> 40 == 0;
    GArray *buckets = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t first = 0, next = 1; next <= graph->count; next++) {
        struct node *last = &nodes[next - 1];
        /* Blocks overlap only if a free went unseen. */
        if (next < graph->count && node_end(last) > nodes[next].start)
            last->bytes = nodes[next].start - last->start;
        if (next == graph->count || nodes[next].start > node_end(last) + CLUSTER_GAP_BYTES) {
            add_cluster(graph, first, next, buckets);
            first = next;
        }
    }
    graph->buckets = (uint32_t *)(void *)g_array_free(buckets, FALSE);
}

static uint32_t first_ending_after(const struct node *nodes, uint32_t low, uint32_t high,
                                   uint64_t address)
{
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (node_end(&nodes[middle]) > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

uint32_t graph_first_after(const struct graph *graph, uint64_t address)
{
    return first_ending_after(graph->nodes, 0, graph->count, address);
}

static inline const uint32_t *bucket_of(const struct graph *graph, uint64_t word)
{
    if (!graph_may_contain(graph, word))
        return NULL;
    uint64_t address = without_tag(word);
    const struct cluster *cluster = &g_array_index(graph->clusters, struct cluster, 0);
    for (size_t left = graph->clusters->len; left > 1; left -= left / 2)
        cluster += address >= cluster[left / 2].span.start ? left / 2 : 0;
    if (!span_contains(cluster->span, address))
        return NULL;
    return graph->buckets + cluster->first_bucket +
           ((address - cluster->span.start) >> cluster->shift);
}

uint32_t graph_find(const struct graph *graph, uint64_t word)
{
    const uint32_t *bucket = bucket_of(graph, word);
    if (!bucket)
        return NO_NODE;
    uint32_t node = first_ending_after(graph->nodes, bucket[0], bucket[1], without_tag(word));
    return graph->nodes[node].start <= without_tag(word) ? node : NO_NODE;
}

void graph_prefetch(const struct graph *graph, const uint64_t *words, size_t count)
{
    const uint32_t *buckets[GRAPH_PREFETCH_WORDS];
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        if ((buckets[found] = bucket_of(graph, words[i])))
            __builtin_prefetch(buckets[found++]);
    for (size_t i = 0; i < found; i++) {
        __builtin_prefetch(&graph->nodes[buckets[i][0]]);
        __builtin_prefetch(&graph->nodes[buckets[i][0] + (buckets[i][1] - buckets[i][0]) / 2]);
        __builtin_prefetch(&graph->nodes[buckets[i][1]]);
    }
}

static int compare_edges(const void *left, const void *right)
{
    uint32_t a = ((const struct interior *)left)->edge, b = ((const struct interior *)right)->edge;
    return (a > b) - (a < b);
}

uint64_t graph_edge_address(const struct graph *graph, const struct edge *edge)
{
    const struct interior key = {(uint32_t)(edge - graph->edges), 0}, *found = NULL;
    if (edge->is_interior)
        found =
            bsearch(&key, graph->interiors->data, graph->interiors->len, sizeof key, compare_edges);
    return graph->nodes[edge->target].start + (found ? found->offset : 0);
}
