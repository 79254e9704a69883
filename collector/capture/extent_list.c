/* Chooses the pool blocks and mappings that a pointer should lead to. */
#include "capture/extents.h"

#include "blocks/mappings.h"
#include "blocks/pools.h"
#include "state/modules.h"

enum { EXEMPTING_ROOT = 1 };

struct extent {
    struct wire_span span;
    const struct site *site;
};

struct listing {
    struct capture *capture;
    const struct process *process;
    GArray *extents;
};

static void add_extent(struct wire_span span, const struct site *site, void *context)
{
    struct listing *listing = context;
    span.end = MAX(span.end, span.start + 1);
    if (span.end == without_tag(span.end) && span.end - span.start < UINT64_C(1) << NODE_BYTES_BITS)
        g_array_append_vals(listing->extents, &(struct extent){span, site}, 1);
}

static bool is_made_by_program(const struct run *run, stack_id stack)
{
    size_t depth;
    uint64_t offset;
    const address_id *addresses = stacks_addresses(run->stacks, stack, &depth);
    const char *path = depth ? symbols_locate(run->symbols, addresses[0], &offset) : NULL;
    return path && !is_system_library(path);
}

/* Code is reached by relative jumps, and nothing needs to point at a guard page. */
static bool holds_data(struct capture *capture, struct wire_span span, enum space space)
{
    if (!capture->areas.all)
        areas_list(&capture->areas, capture->memory.tid, false);
    const GArray *areas = capture->areas.all;
    bool is_usable = false;
    for (unsigned i = spans_first_after(areas, span.start); i < areas->len; i++) {
        const struct area *area = &g_array_index(areas, struct area, i);
        if (area->span.start >= span.end)
            break;
        if (area->executable)
            return false;
        is_usable |= area->writable || (space == SPACE_FILE && area->readable);
    }
    return is_usable;
}

static bool continues_break(const struct listing *listing, const struct extent *last,
                            uint64_t start)
{
    const GArray *breaks = listing->process->scan_notes->program_spans;
    unsigned index = spans_first_after(breaks, start);
    return last->span.end == start && index < breaks->len &&
           g_array_index(breaks, struct wire_span, index).start < start;
}

/* What sbrk gave in a row is one heap, which its owner may walk from the start. */
static void add_mapping(struct wire_span span, const struct site *site, void *context)
{
    struct listing *listing = context;
    GArray *extents = listing->extents;
    struct extent *last =
        extents->len ? &g_array_index(extents, struct extent, extents->len - 1) : NULL;
    if (last && continues_break(listing, last, span.start))
        last->span.end = span.end;
    else if (is_made_by_program(listing->process->run, site->key.stack) &&
             holds_data(listing->capture, span, site->key.space))
        add_extent(span, site, listing);
}

static int outermost_first(const void *left, const void *right)
{
    const struct wire_span *a = left, *b = right;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start)
                                : (a->end < b->end) - (a->end > b->end);
}

static uint32_t site_number(struct graph *graph, GHashTable *numbers, const struct site *site)
{
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, site));
    if (!number) {
        struct graph_site added = {site->id, site->key.stack,
                                   .exempting_root = site->key.kept ? EXEMPTING_ROOT : 0};
        number = g_array_append_val(graph->sites, added)->len - 1;
        g_hash_table_insert(numbers, (void *)site, GUINT_TO_POINTER(number));
    }
    return number;
}

struct graph *extents_list(struct capture *capture, const struct process *process)
{
    g_autoptr(GArray) extents = g_array_new(FALSE, FALSE, sizeof(struct extent));
    struct listing listing = {capture, process, extents};
    mappings_each_whole(process->blocks->mappings, add_mapping, &listing);
    pools_each_extent(process->blocks->pools, add_extent, &listing);
    if (!extents->len)
        return NULL;
    g_array_sort(extents, outermost_first);
    struct graph *graph = graph_new(extents->len);
    g_array_append_vals(graph->roots, &(struct root){.kind = ROOT_KEPT}, 1);
    g_array_append_vals(graph->sites, (struct graph_site[FIRST_OWN_SITE]){{0}}, FIRST_OWN_SITE);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < extents->len; i++) {
        const struct extent *extent = &g_array_index(extents, struct extent, i);
        /* One that holds others is a pool's memory, and a root. */
        if (i + 1 == extents->len || extent[1].span.start >= extent->span.end)
            graph->nodes[graph->count++] =
                (struct node){.start = extent->span.start,
                              .bytes = extent->span.end - extent->span.start,
                              .site = site_number(graph, numbers, extent->site)};
    }
    graph_index(graph);
    return graph;
}
