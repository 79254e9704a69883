/*
 * Finds the two-way lists that run through blocks' headers. One is a registry if its members differ
 * in size and the program points at many of them beside their links, which a container's nodes do
 * not. A runtime that has shut down may have only leaks left on it, so those are known by shape.
 */
#include "orphans/registries.h"

#include <string.h>

enum { LINK_BYTES = 8, FURTHEST_LINKS = 64, LEAST_SIZES = 3, LEAST_USED = 8, MOST_METATYPES = 4 };

struct lists {
    const struct graph *graph;
    struct memory *memory;
    uint8_t *links;
    uint32_t *next;
    bool *has_previous, *is_used;
};

/* The low bits of a link may be flags. */
static uint64_t offset_in(const struct graph *graph, uint32_t node, uint64_t address)
{
    return (without_tag(address) - graph->nodes[node].start) / LINK_BYTES * LINK_BYTES;
}

static uint64_t target_offset(const struct graph *graph, const struct edge *edge)
{
    return offset_in(graph, edge->target, graph_edge_address(graph, edge));
}

static bool points_back(const struct graph *graph, uint32_t node, const struct edge *forward)
{
    uint64_t links = target_offset(graph, forward);
    GRAPH_EACH_EDGE (edge, graph, forward->target) {
        if (edge->offset > MIN(links, FURTHEST_LINKS) + LINK_BYTES)
            break;
        if (edge->offset == links + LINK_BYTES && edge->target == node)
            return target_offset(graph, edge) == forward->offset;
    }
    return false;
}

static unsigned join_neighbours(struct lists *lists)
{
    const struct graph *graph = lists->graph;
    unsigned joints = 0;
    for (uint32_t node = 0; node < graph->count; node++) {
        lists->next[node] = NO_NODE;
        GRAPH_EACH_EDGE (edge, graph, node) {
            if (edge->offset > FURTHEST_LINKS)
                break;
            if (lists->has_previous[edge->target] || !points_back(graph, node, edge))
                continue;
            lists->links[node] = (uint8_t)edge->offset;
            lists->links[edge->target] = (uint8_t)target_offset(graph, edge);
            lists->next[node] = edge->target;
            lists->has_previous[edge->target] = true;
            joints++;
            break;
        }
    }
    return joints;
}

static void note_uses(struct lists *lists)
{
    const struct graph *graph = lists->graph;
    for (uint32_t i = 0; i < graph->first_edge[graph->count]; i++) {
        const struct edge *edge = &graph->edges[i];
        if (lists->links[edge->target] != NO_LINKS && !lists->is_used[edge->target])
            lists->is_used[edge->target] = target_offset(graph, edge) != lists->links[edge->target];
    }
}

bool registries_is_object(struct memory *memory, uint64_t address)
{
    struct {
        uint64_t count, type;
    } head;
    for (int i = 0; i <= MOST_METATYPES; i++, address = head.type) {
        if (!memory_read(memory, address, &head, sizeof head) || !head.count ||
            head.count > UINT32_MAX)
            return false;
        if (head.type == address)
            return i > 0;
    }
    return false;
}

/* Takes the list apart, so that each is seen once. Gives whether it is a registry. */
static bool judge_list(struct lists *lists, uint32_t first, GArray *members)
{
    g_autoptr(GHashTable) sizes = g_hash_table_new(NULL, NULL);
    unsigned used = 0;
    g_array_set_size(members, 0);
    for (uint32_t node = first, next; node != NO_NODE; node = next) {
        next = lists->next[node];
        lists->next[node] = NO_NODE;
        g_array_append_val(members, node);
        used += lists->is_used[node];
        if (g_hash_table_size(sizes) < LEAST_SIZES)
            g_hash_table_add(sizes, GSIZE_TO_POINTER(lists->graph->nodes[node].bytes));
    }
    uint64_t after_links = lists->graph->nodes[first].start + lists->links[first] + LINKS_BYTES;
    bool is_registry =
        (used >= LEAST_USED && g_hash_table_size(sizes) >= LEAST_SIZES) ||
        (members->len >= LEAST_USED && registries_is_object(lists->memory, after_links));
    for (unsigned i = 0; !is_registry && i < members->len; i++)
        lists->links[g_array_index(members, uint32_t, i)] = NO_LINKS;
    return is_registry;
}

uint8_t *registries_find(const struct graph *graph, struct memory *memory)
{
    g_autofree uint8_t *links = memset(g_malloc(graph->count + 1), NO_LINKS, graph->count);
    g_autofree uint32_t *next = g_new(uint32_t, graph->count);
    g_autofree bool *has_previous = g_new0(bool, graph->count);
    g_autofree bool *is_used = g_new0(bool, graph->count);
    struct lists lists = {graph, memory, links, next, has_previous, is_used};
    if (join_neighbours(&lists) < LEAST_USED)
        return NULL;
    note_uses(&lists);
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    bool has_registry = false;
    /* Rings have no first member, and are left for the second round. */
    for (int round = 0; round < 2; round++)
        for (uint32_t node = 0; node < graph->count; node++)
            if (next[node] != NO_NODE && (round || !has_previous[node]))
                has_registry |= judge_list(&lists, node, members);
    return has_registry ? g_steal_pointer(&links) : NULL;
}

struct graph *registries_leave_out(const struct graph *graph, const uint8_t *links)
{
    struct graph *rest = g_memdup2(graph, sizeof *graph);
    rest->first_edge = g_new(uint32_t, graph->count + 1);
    rest->edges = g_new0(struct edge, graph->first_edge[graph->count] + 1);
    rest->interiors = g_array_new(FALSE, FALSE, sizeof(struct interior));
    rest->root_pointers = g_array_new(FALSE, FALSE, sizeof(struct root_pointer));
    uint32_t count = 0;
    for (uint32_t node = 0; node < graph->count; node++) {
        rest->first_edge[node] = count;
        GRAPH_EACH_EDGE (edge, graph, node) {
            uint64_t inside = graph_edge_address(graph, edge) - graph->nodes[edge->target].start;
            if (inside / LINK_BYTES * LINK_BYTES == links[edge->target])
                continue;
            g_array_append_vals(rest->interiors, &(struct interior){count, (uint32_t)inside},
                                edge->is_interior);
            rest->edges[count++] = *edge;
        }
    }
    rest->first_edge[graph->count] = count;
    for (unsigned i = 0; i < graph->root_pointers->len; i++) {
        struct root_pointer pointer = g_array_index(graph->root_pointers, struct root_pointer, i);
        if (offset_in(graph, pointer.target, pointer.value) != links[pointer.target])
            g_array_append_val(rest->root_pointers, pointer);
    }
    return rest;
}

void registries_free_graph(struct graph *graph)
{
    g_free(graph->first_edge);
    g_free(graph->edges);
    g_array_unref(graph->interiors);
    g_array_unref(graph->root_pointers);
    g_free(graph);
}
