/* Opens the process for the inquiries into its lost blocks. */
#include "libraries/libraries.h"

static GArray *list_lost_stacks(const struct reach *reach)
{
    const struct graph *graph = reach->graph;
    g_autofree bool *has_loss = g_new0(bool, graph->sites->len);
    for (uint32_t i = 0; i < graph->count; i++)
        has_loss[graph->nodes[i].site] |= !reach->root[i];
    GArray *stacks = g_array_new(FALSE, FALSE, sizeof(stack_id));
    for (unsigned i = FIRST_OWN_SITE; i < graph->sites->len; i++)
        if (has_loss[i] && graph_site(graph, i)->stack)
            g_array_append_vals(stacks, &graph_site(graph, i)->stack, 1);
    return stacks;
}

void libraries_store_evidence(struct process *process, pid_t tid, const struct reach *reach,
                              int64_t scan)
{
    if (!reach->lost_count)
        return;
    g_autoptr(GArray) lost_stacks = list_lost_stacks(reach);
    struct inquiry inquiry = {process, reach->graph, reach->root, lost_stacks, .scan = scan};
    inquiry_keep_frees(&inquiry);
    memory_open(&inquiry.memory, tid);
    inquiry_store_hidden(&inquiry);
    if (areas_list(&inquiry.areas, tid, false))
        inquiry_store_calls(&inquiry);
    areas_clear(&inquiry.areas);
    memory_close(&inquiry.memory);
}
