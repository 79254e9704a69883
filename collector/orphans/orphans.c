/*
 * Garbage that waits for its collector is held by other garbage, so only an object with more
 * references than pointers is an orphan. Runtimes leave a few of their own, but a leak repeats.
 */
#include "orphans/orphans.h"

#include "orphans/orphans.sql.h"
#include "orphans/registries.h"

#include <wire/probe.h>

enum { MOST_NODES = 2000000, SAMPLES = 200, LEAST_REFERENCES = 8 };

struct census {
    const struct graph *graph;
    const uint8_t *links;
    uint32_t *pointers; /* to each node */
    struct memory *memory;
    bool has_counts;
};

/* An object begins with its count, after the links if those come first. */
static uint32_t offset_of_count(const struct census *census, uint32_t node)
{
    uint32_t links = census->links[node];
    return links == NO_LINKS || links % LINKS_BYTES ? 0 : links + LINKS_BYTES;
}

/* Gives 0 for what is no count. */
static uint32_t read_count(struct census *census, uint32_t node)
{
    const struct node *block = &census->graph->nodes[node];
    uint64_t offset = offset_of_count(census, node);
    uint32_t count = 0;
    if (offset + sizeof count <= block->bytes)
        memory_read(census->memory, block->start + offset, &count, sizeof count);
    return count <= WIRE_LARGEST_COUNT ? count : 0;
}

static void count_pointers(struct census *census)
{
    const struct graph *graph = census->graph;
    for (uint32_t i = 0; i < graph->first_edge[graph->count]; i++)
        census->pointers[graph->edges[i].target]++;
    for (unsigned i = 0; i < graph->root_pointers->len; i++)
        census->pointers[g_array_index(graph->root_pointers, struct root_pointer, i).target]++;
}

/* That word is a count if it mostly equals the number of pointers, or begins a known object. */
static bool members_have_counts(struct census *census)
{
    unsigned tried = 0, agreeing = 0;
    for (uint32_t node = 0; node < census->graph->count && tried < SAMPLES; node++) {
        if (census->links[node] == NO_LINKS)
            continue;
        uint64_t object = census->graph->nodes[node].start + offset_of_count(census, node);
        bool agrees =
            registries_is_object(census->memory, object) ||
            (census->pointers[node] && read_count(census, node) == census->pointers[node]);
        tried += agrees || census->pointers[node];
        agreeing += agrees;
    }
    return agreeing * 2 > tried;
}

/* Objects that can be in no cycle, such as strings, are on no list. They are simply lost. */
static uint32_t surplus_of(struct census *census, uint32_t node)
{
    bool is_member = census->links[node] != NO_LINKS;
    uint32_t pointers = census->pointers[node];
    if (!census->has_counts || (!is_member && pointers))
        return is_member && !pointers;
    uint32_t count = read_count(census, node);
    return count - MIN(count, pointers);
}

/* Leaves lost only what was so before, and what the orphans lead to. */
static void settle(struct orphans *orphans, const struct reach *whole, GArray *pending)
{
    struct reach *reach = &orphans->reach;
    g_autofree bool *is_leaked = g_new0(bool, reach->graph->count);
    for (unsigned i = 0; i < pending->len; i++) {
        uint32_t node = g_array_index(pending, uint32_t, i);
        if (is_leaked[node] || reach->root[node])
            continue;
        is_leaked[node] = true;
        GRAPH_EACH_EDGE (edge, reach->graph, node)
            g_array_append_vals(pending, &(uint32_t){edge->target}, !is_leaked[edge->target]);
    }
    reach->lost_count = 0;
    for (uint32_t node = 0; node < reach->graph->count; node++) {
        reach->root[node] = is_leaked[node] ? 0 : reach->root[node] ?: whole->root[node];
        reach->lost_count += !reach->root[node];
    }
}

static GArray *list_orphans(struct orphans *orphans, struct census *census)
{
    const struct graph *graph = orphans->graph;
    GArray *nodes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t node = 0; node < graph->count; node++) {
        uint32_t site = graph->nodes[node].site;
        uint32_t surplus =
            orphans->reach.root[node] || site < FIRST_OWN_SITE ? 0 : surplus_of(census, node);
        if (!surplus)
            continue;
        struct site_orphans *own = &orphans->by_site[site];
        *own = (struct site_orphans){own->count + 1, own->surplus + surplus,
                                     census->has_counts ? (int64_t)offset_of_count(census, node)
                                                        : ABSENT};
        g_array_append_val(nodes, node);
    }
    for (unsigned i = nodes->len; i-- > 0;)
        if (orphans->by_site[graph->nodes[g_array_index(nodes, uint32_t, i)].site].surplus <
            LEAST_REFERENCES)
            g_array_remove_index_fast(nodes, i);
    return nodes;
}

static struct orphans *find_among(const struct reach *whole, const uint8_t *links,
                                  struct memory *memory)
{
    struct graph *graph = registries_leave_out(whole->graph, links);
    struct orphans *orphans = g_new(struct orphans, 1);
    *orphans = (struct orphans){.graph = graph, g_new0(struct site_orphans, graph->sites->len)};
    reach_find(&orphans->reach, graph);
    g_autofree uint32_t *pointers = g_new0(uint32_t, graph->count);
    struct census census = {graph, links, pointers, .memory = memory};
    count_pointers(&census);
    census.has_counts = members_have_counts(&census);
    g_autoptr(GArray) nodes = list_orphans(orphans, &census);
    settle(orphans, whole, nodes);
    return orphans;
}

struct orphans *orphans_find(const struct reach *whole, pid_t tid)
{
    struct memory memory;
    memory_open(&memory, tid);
    g_autofree uint8_t *links =
        whole->graph->count <= MOST_NODES ? registries_find(whole->graph, &memory) : NULL;
    struct orphans *orphans = links ? find_among(whole, links, &memory) : NULL;
    memory_close(&memory);
    return orphans;
}

void orphans_free(struct orphans *orphans)
{
    if (!orphans)
        return;
    reach_clear(&orphans->reach);
    registries_free_graph(orphans->graph);
    g_free(orphans->by_site);
    g_free(orphans);
}

void orphans_store(const struct orphans *orphans, struct run *run, int64_t scan)
{
    for (unsigned site = 0; orphans && site < orphans->graph->sites->len; site++) {
        const struct site_orphans *own = &orphans->by_site[site];
        if (own->surplus >= LEAST_REFERENCES)
            sql_add_orphans(run->record, scan, graph_site(orphans->graph, site)->id, own->count,
                            own->surplus, own->offset);
    }
}
