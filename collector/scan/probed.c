/* Lends the stopped process's memory, and what reaches each block, to the probes. */
#include "probes/probes.h"
#include "scan/scan.h"

static bool read_memory(void *context, uint64_t address, void *to, size_t bytes)
{
    struct scan *scan = context;
    return memory_read(&scan->memory, address, to, bytes);
}

static const char *root_module(void *context, uint64_t block)
{
    const struct scan *scan = context;
    uint32_t node = graph_find(&scan->graph, block);
    return node == NO_NODE
               ? NULL
               : g_array_index(scan->roots, struct root, scan->graph.nodes[node].root).module;
}

void scan_judge_probed(struct scan *scan)
{
    if (scan->is_at_exit && scan->process->probed)
        probed_judge(scan->process->probed,
                     &(struct probed_memory){read_memory, root_module, scan});
}
