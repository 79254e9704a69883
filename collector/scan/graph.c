/* Sorts blocks in place and finds the one around an address in about two memory accesses. */
#include "scan/graph.h"

#include "base/map.h"

#include <string.h>

enum { RADIX = 256, FEW_NODES = 48, CLUSTER_GAP_BYTES = 16 << 20, NODES_IN_BUCKET = 4 };

/* Blocks that lie near each other. Each bucket names the first block that ends after its start. */
struct cluster {
    struct wire_span span;
    uint32_t first_bucket;
    unsigned shift; /* of an offset, to give its bucket */
};

void graph_init(struct graph *graph, size_t most_nodes)
{
    *graph = (struct graph){.nodes = g_new0(struct node, most_nodes + 1),
                            .clusters = g_array_new(FALSE, FALSE, sizeof(struct cluster))};
    ask_for_huge_pages(graph->nodes, most_nodes * sizeof(struct node));
}

void graph_clear(struct graph *graph)
{
    g_free(graph->nodes);
    g_free(graph->edges);
    g_free(graph->buckets);
    g_array_unref(graph->clusters);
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
        graph->has_region[region_of(region << REGION_SHIFT)] = true;
}

void graph_index(struct graph *graph)
{
    struct node *nodes = graph->nodes;
    sort(nodes, graph->count);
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

uint32_t graph_find_empty_array(const struct graph *graph, uint64_t word, uint32_t found)
{
    enum { SHORTEST_HEADER = 8, LONGEST_HEADER = 64 }; /* as long as T's alignment */
    if (found != NO_NODE && (found == 0 || graph->nodes[found].start != word))
        return NO_NODE;
    uint32_t index = found == NO_NODE ? graph_find(graph, word - 1) : found - 1;
    if (index == NO_NODE || node_end(&graph->nodes[index]) != word)
        return NO_NODE;
    /* Where blocks touch, a pointer to the next one is too common to count for the rarer sizes. */
    uint64_t bytes = graph->nodes[index].bytes,
             most = found == NO_NODE ? LONGEST_HEADER : SHORTEST_HEADER;
    return bytes >= SHORTEST_HEADER && bytes <= most && !(bytes & (bytes - 1)) ? index : NO_NODE;
}

static inline uint64_t load_word(const void *memory, size_t offset)
{
    uint64_t word;
    memcpy(&word, (const char *)memory + offset, sizeof word);
    return word;
}

/* The top bit of each byte that is not zero. */
static inline uint64_t nonzero_bytes(uint64_t word)
{
    const uint64_t low_bits = 0x7f7f7f7f7f7f7f7f;
    return (((word & low_bits) + low_bits) | word) & ~low_bits;
}

/* Tests the eight offsets of a word at once, for an address's two zeros after a byte that is not.
 */
uint32_t graph_next_packed(const struct graph *graph, const void *memory, size_t bytes, size_t *at)
{
    const size_t word_bytes = sizeof(uint64_t);
    for (size_t base = *at / word_bytes * word_bytes; base + word_bytes < bytes;
         base += word_bytes) {
        uint64_t top = load_word(memory, base + 5);
        if (graph->has_low_blocks)
            top |= load_word(memory, base + 4) | load_word(memory, base + 3) |
                   load_word(memory, base + 2);
        uint64_t above = load_word(memory, base + 6) | load_word(memory, base + 7);
        uint64_t candidates = nonzero_bytes(top) & ~nonzero_bytes(above) & ~UINT64_C(0xff);
        for (; candidates; candidates &= candidates - 1) {
            size_t offset = base + (size_t)__builtin_ctzll(candidates) / 8;
            uint64_t word = load_word(memory, offset);
            if (offset < *at || offset + word_bytes > bytes || !graph_may_contain(graph, word))
                continue;
            uint32_t node = graph_find(graph, word);
            if (node != NO_NODE && graph->nodes[node].start == word) {
                *at = offset + 1;
                return node;
            }
        }
    }
    return NO_NODE;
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
