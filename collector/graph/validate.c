/* What every pass relies on, checked in debug builds. */
#include "graph/graph.h"

static const char *node_flaw(const struct graph *graph, uint32_t index)
{
    const struct node *node = &graph->nodes[index];
    if (index > 0 && node[-1].start + node[-1].bytes > node->start)
        return "blocks overlap or are out of order";
    if (node->site >= graph->sites->len || graph->first_edge[index] > graph->first_edge[index + 1])
        return "a block has no site, or its edges end before they begin";
    if (node->bytes && graph_find(graph, node_end(node) - 1) != index)
        return "the index does not lead to a block";
    GRAPH_EACH_EDGE (edge, graph, index) {
        if (edge->target >= graph->count || edge->target == index)
            return "an edge leads to no other block";
        if (graph_edge_address(graph, edge) > node_end(&graph->nodes[edge->target]))
            return "an edge points beyond its target";
    }
    return NULL;
}

const char *graph_flaw(const struct graph *graph)
{
    const char *flaw = NULL;
    for (uint32_t i = 0; i < graph->count && !flaw; i++)
        flaw = node_flaw(graph, i);
    for (unsigned i = 0; i < graph->root_pointers->len && !flaw; i++) {
        struct root_pointer pointer = g_array_index(graph->root_pointers, struct root_pointer, i);
        if (!pointer.root || pointer.root >= graph->roots->len || pointer.target >= graph->count)
            flaw = "a root's pointer has no root or no target";
    }
    return flaw;
}
