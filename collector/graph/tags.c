/* The few words of a snapshot that are kept besides its edges, since they tell types. */
#include "graph/graph.h"

/* A table of string literals or callbacks could otherwise outweigh the whole graph. */
enum { SPARE_TAGS = 4 << 20, TAGS_FOR_EACH_BLOCK = 2 };

void graph_want_tags(struct graph *graph, struct wire_span span)
{
    graph->tags = graph->tags ?: g_array_new(FALSE, FALSE, sizeof(struct tag));
    graph->tagged_spans = graph->tagged_spans ?: spans_new();
    spans_add(graph->tagged_spans, span);
    for (uint64_t region = span.start >> REGION_SHIFT; region <= span.end >> REGION_SHIFT; region++)
        graph->regions[region_of(region << REGION_SHIFT)] |= REGION_HAS_TAGGED_SPAN;
}

void graph_offer_tag(struct graph *graph, uint64_t address, uint64_t value, uint64_t own_start)
{
    if (!graph->tags || !value ||
        graph->tags->len >= SPARE_TAGS + (uint64_t)graph->count * TAGS_FOR_EACH_BLOCK)
        return;
    const GArray *spans = graph->tagged_spans;
    unsigned index = spans_first_after(spans, value);
    if (value == own_start ||
        (index < spans->len && span_contains(g_array_index(spans, struct wire_span, index), value)))
        g_array_append_vals(graph->tags, &(struct tag){address, value}, 1);
}

static int compare_tags(const void *left, const void *right)
{
    const struct tag *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

void graph_sort_tags(struct graph *graph)
{
    if (graph->tags)
        g_array_sort(graph->tags, compare_tags);
}

unsigned graph_first_tag(const struct graph *graph, uint64_t address)
{
    unsigned low = 0;
    for (unsigned high = graph->tags ? graph->tags->len : 0; low < high;) {
        unsigned middle = low + (high - low) / 2;
        if (g_array_index(graph->tags, struct tag, middle).address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint64_t graph_tag_at(const struct graph *graph, uint64_t address)
{
    unsigned index = graph_first_tag(graph, address);
    const struct tag *tag = graph->tags && index < graph->tags->len
                                ? &g_array_index(graph->tags, struct tag, index)
                                : NULL;
    return tag && tag->address == address ? tag->value : 0;
}
