/*
 * A block that only one tracked object leads to is a part of that object, like the buffer of its
 * vector or the nodes of its map. References and uncounted objects that are kept there are then the
 * object's.
 */
#include "objects/ownership.h"
#include "scan/scan.h"

/* A larger block with an object somewhere inside is more likely an arena than that object. */
enum { MOST_BYTES_AROUND_AN_OBJECT = 4096 };

/* Any other owner is 1 + the index of an object's block. */
enum { NOBODY = 0 };
#define SHARED UINT32_MAX

struct parts {
    struct scan *scan;
    uint32_t *owners;
    uint64_t *names; /* of the first object in each block, or 0 */
    bool *is_older;  /* than its owner, or reached through such a block */
    bool *is_known;  /* more than objects and their parts point at it */
    GArray *pending;
};

static void place_object(uint64_t name, uint64_t address, void *context)
{
    struct parts *parts = context;
    const struct graph *graph = &parts->scan->graph;
    uint32_t index = address == without_tag(address) ? graph_find(graph, address) : NO_NODE;
    if (index == NO_NODE)
        return;
    const struct node *node = &graph->nodes[index];
    bool is_its_own = address == node->start || node->bytes <= MOST_BYTES_AROUND_AN_OBJECT;
    parts->owners[index] = is_its_own && !parts->names[index] ? index + 1 : SHARED;
    if (!parts->names[index])
        g_array_append_val(parts->pending, index);
    parts->names[index] = name;
}

/* An owner changes at most twice: from nobody to one object, and from that to shared. */
static void claim(struct parts *parts, uint32_t index, uint32_t owner, bool is_through_older)
{
    const struct node *nodes = parts->scan->graph.nodes;
    uint32_t old = parts->owners[index];
    parts->is_known[index] |= owner == SHARED;
    if (parts->names[index] || old == owner || old == SHARED)
        return;
    parts->owners[index] = old == NOBODY ? owner : SHARED;
    parts->is_older[index] =
        is_through_older || (owner != SHARED && nodes[index].site < nodes[owner - 1].site);
    g_array_append_val(parts->pending, index);
}

static void spread_claims(struct parts *parts)
{
    const struct graph *graph = &parts->scan->graph;
    GArray *pending = parts->pending;
    while (pending->len) {
        uint32_t index = g_array_index(pending, uint32_t, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
        const struct node *node = &graph->nodes[index];
        for (uint32_t edge = node->first_edge; edge < node[1].first_edge; edge++)
            claim(parts, graph->edges[edge], parts->owners[index], parts->is_older[index]);
    }
}

static void hand_over(const struct parts *parts, uint32_t index)
{
    struct objects *objects = parts->scan->process->objects;
    const struct graph *graph = &parts->scan->graph;
    const struct node *node = &graph->nodes[index];
    uint32_t owner = parts->owners[index] - 1;
    objects_block_belongs(objects, node->start, node->bytes, parts->names[owner],
                          !parts->is_older[index] && !parts->names[index]);
    for (uint32_t edge = node->first_edge; edge < node[1].first_edge; edge++) {
        uint32_t target = graph->edges[edge];
        int age = (int)graph->nodes[target].site - (int)graph->nodes[owner].site;
        if (parts->owners[target] != target + 1)
            continue;
        objects_note_pointer(objects, parts->names[owner], parts->names[target]);
        if (!parts->is_known[target] && age >= 0)
            objects_presume_parent(objects, parts->names[target], parts->names[owner], age > 0);
    }
}

void scan_find_parts(struct scan *scan)
{
    struct objects *objects = scan->process->objects;
    const struct graph *graph = &scan->graph;
    if (!scan->is_at_exit || !objects_may_have_parts(objects))
        return;
    g_autofree uint32_t *owners = g_new0(uint32_t, graph->count);
    g_autofree uint64_t *names = g_new0(uint64_t, graph->count);
    g_autofree bool *is_older = g_new0(bool, graph->count);
    g_autofree bool *is_known = g_new0(bool, graph->count);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    struct parts parts = {scan, owners, names, is_older, is_known, pending};
    objects_each_created(objects, place_object, &parts);
    if (pending->len == 0)
        return;
    for (uint32_t i = 0; i < graph->count; i++)
        if (scan->is_in_a_root[i])
            claim(&parts, i, SHARED, false);
    spread_claims(&parts);
    for (uint32_t i = 0; i < graph->count; i++)
        if (owners[i] != NOBODY && owners[i] != SHARED)
            hand_over(&parts, i);
}
