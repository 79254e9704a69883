/* Blocks that are never lost, and are roots themselves if nothing else reaches them. */
#include "scan/scan.h"

#include "blocks/sites.h"
#include "state/modules.h"

/* The loader and the allocator keep their own blocks in memory that is no root. */
static bool is_runtime(const struct scan *scan, stack_id stack)
{
    const struct process *process = scan->process;
    module_id loader = modules_id_of(process->modules, scan->layout.loader.start);
    module_id allocator = modules_id_of(process->modules, scan->layout.allocator.start);
    size_t depth;
    const address_id *addresses = stacks_addresses(process->run->stacks, stack, &depth);
    for (size_t i = 0; i < depth; i++) {
        module_id module = symbols_module_of(process->run->symbols, addresses[i]);
        /* Further out, the loader is merely calling a constructor. */
        if (module && (module == allocator || (module == loader && i == 0)))
            return true;
    }
    return false;
}

static uint32_t root_of_site(struct scan *scan, const struct site *site)
{
    if (site && !site->key.kept && !is_runtime(scan, site->key.stack))
        return NO_NODE;
    enum root_kind kind = !site ? ROOT_PARENT : site->key.kept ? ROOT_KEPT : ROOT_RUNTIME;
    return scan_root_number(scan, (struct root){.kind = kind});
}

void scan_take_exempt_blocks(struct scan *scan)
{
    const struct graph *graph = &scan->graph;
    const struct scan_notes *notes = scan->process->scan_notes;
    g_autofree uint32_t *roots = g_new0(uint32_t, scan->sites->len);
    uint32_t kept = scan_root_number(scan, (struct root){.kind = ROOT_KEPT});
    for (uint32_t i = 0; i < graph->count; i++) {
        const struct node *node = &graph->nodes[i];
        if (node->root)
            continue;
        uint32_t *root = &roots[node->site];
        *root = *root ?: root_of_site(scan, scan->sites->pdata[node->site]);
        address_set_find(&notes->ignored, node->start, node_end(node) - node->start, notes->found);
        if (notes->found->len || *root != NO_NODE)
            scan_reach(scan, i, notes->found->len ? kept : *root);
    }
}
