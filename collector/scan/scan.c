/* Builds the graph of a process's blocks, and runs the steps of a scan. */
#include "scan/scan.h"

#include "blocks/blocks.h"

const char scan_process_is_gone[] = "the process ended during the scan";

static void add_node(struct graph *graph, uint64_t start, uint64_t bytes, uint32_t site)
{
    const uint64_t most_bytes = (UINT64_C(1) << NODE_BYTES_BITS) - 1;
    if (start == without_tag(start))
        graph->nodes[graph->count++] =
            (struct node){.start = start, .bytes = MIN(bytes, most_bytes), .site = site};
}

static void add_nodes(struct scan *scan)
{
    const struct sites *sites = &scan->process->blocks->sites;
    const struct block_table *table = &scan->process->blocks->heap.table;
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(scan->sites, NULL);
    for (unsigned i = 0; i < sites->all->len; i++) {
        struct site *site = sites->all->pdata[i];
        if (site->key.space != SPACE_HEAP || !site->live.count)
            continue;
        g_hash_table_insert(numbers, site, GUINT_TO_POINTER(scan->sites->len));
        g_ptr_array_add(scan->sites, site);
    }
    g_autofree uint32_t *by_cohort = g_new0(uint32_t, sites->cohort_array->len);
    MAP_EACH (struct block, block, &table->blocks) {
        if (block->state != BLOCK_LIVE)
            continue;
        uint32_t *site = &by_cohort[block->cohort];
        if (!*site)
            *site =
                GPOINTER_TO_UINT(g_hash_table_lookup(numbers, sites->cohorts[block->cohort].site));
        add_node(&scan->graph, block->address, block_bytes(table, block), *site);
    }
    MAP_EACH (struct inherited_block, block, &scan->process->scan_notes->inherited) {
        const struct block *own = map_find(&table->blocks, block->start);
        if (!own)
            add_node(&scan->graph, block->start, block->bytes, INHERITED_SITE);
    }
}

static guint root_hash(const void *key)
{
    const struct root *root = key;
    return g_direct_hash(root->name) * 31 + root->stack;
}

static gboolean root_equal(const void *left, const void *right)
{
    const struct root *a = left, *b = right;
    return a->kind == b->kind && a->name == b->name && a->stack == b->stack;
}

uint32_t scan_root_number(struct scan *scan, struct root root)
{
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(scan->root_numbers, &root));
    if (!number) {
        number = scan->roots->len;
        g_array_append_val(scan->roots, root);
        g_hash_table_insert(scan->root_numbers, g_memdup2(&root, sizeof root),
                            GUINT_TO_POINTER(number));
    }
    return number;
}

/* Memory that is gone reads as zeros, which would make everything look lost. */
static bool is_still_there(struct scan *scan)
{
    uint64_t magic;
    return memory_read(&scan->memory, scan->process->scan_notes->layout, &magic, sizeof magic) &&
           magic == WIRE_LAYOUT_MAGIC;
}

static enum slack slack_of(const struct wire_layout *layout)
{
    if (!layout->uses_slack)
        return SLACK_NONE;
    return layout->allocator.start ? SLACK_OF_SIZE_CLASSES : SLACK_OF_C_LIBRARY;
}

static const char *run_steps(struct scan *scan)
{
    if (!memory_list_areas(&scan->memory))
        return is_still_there(scan) ? "its list of mappings in /proc cannot be read"
                                    : scan_process_is_gone;
    add_nodes(scan);
    graph_index(&scan->graph);
    if (scan->sites->len >= NO_SITE ||
        !graph_link(&scan->graph, &scan->memory, slack_of(&scan->layout)))
        return "its heap holds more pointers than the collector can";
    scan_exclude_dead_memory(scan);
    scan_exclude_dead_stacks(scan);
    scan_take_roots(scan);
    if (!is_still_there(scan))
        return scan_process_is_gone;
    scan_judge_probed(scan);
    scan_find_parts(scan);
    scan_store_holders(scan);
    scan_store_losses(scan);
    return NULL;
}

const char *scan_run(struct scan *scan)
{
    size_t blocks = scan->process->blocks->heap.table.live;
    if (!blocks)
        return NULL;
    blocks += scan->process->scan_notes->inherited.count;
    if (blocks >= INT32_MAX)
        return "it has more blocks than the collector can scan";
    graph_init(&scan->graph, blocks);
    scan->queue = g_new(uint32_t, blocks);
    scan->is_in_a_root = g_new0(bool, blocks);
    scan->sites = g_ptr_array_new();
    scan->roots = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct root)), 1);
    scan->root_numbers = g_hash_table_new_full(root_hash, root_equal, g_free, NULL);
    scan->no_roots = spans_new();
    scan->homes = g_array_new(FALSE, FALSE, sizeof(struct thread_home));
    scan->holdings = MAP_OF(struct holding);

    const char *failure = run_steps(scan);

    map_clear(&scan->holdings);
    g_array_unref(scan->homes);
    g_array_unref(scan->no_roots);
    g_hash_table_unref(scan->root_numbers);
    g_array_unref(scan->roots);
    g_ptr_array_unref(scan->sites);
    g_free(scan->is_in_a_root);
    g_free(scan->queue);
    graph_clear(&scan->graph);
    return failure;
}
