/* Follows pointers from the roots, and stores for each site what holds the most of it. */
#include "scan/scan.h"

#include "blocks/sites.h"
#include "scan/scan.sql.h"
#include "store/store.h"

enum { STEPS_AT_EACH_END = 3, LONGEST_PATH = 256, LOOK_AHEAD = 8 };

static void reach_from(struct scan *scan, uint32_t index, uint32_t root, uint32_t from_site)
{
    struct node *node = &scan->graph.nodes[index];
    if (node->root)
        return;
    node->root = root;
    scan->queue[scan->queued++] = index;
    struct holding *holding = map_insert(&scan->holdings, holding_key(node->site, root));
    if (holding->count++ == 0)
        holding->from_site = from_site;
    holding->bytes += node->bytes;
}

void scan_reach(struct scan *scan, uint32_t node, uint32_t root)
{
    scan->is_in_a_root[node] = true;
    reach_from(scan, node, root, NO_SITE);
}

void scan_follow(struct scan *scan)
{
    const struct graph *graph = &scan->graph;
    for (; scan->followed < scan->queued; scan->followed++) {
        if (scan->followed + LOOK_AHEAD < scan->queued)
            __builtin_prefetch(graph->edges +
                               graph->nodes[scan->queue[scan->followed + LOOK_AHEAD]].first_edge);
        const struct node *node = &graph->nodes[scan->queue[scan->followed]];
        for (uint32_t edge = node->first_edge; edge < node[1].first_edge; edge++)
            reach_from(scan, graph->edges[edge], node->root, node->site);
    }
}

/* Each site on it was first reached, under this root, from the one before. */
static char *path_to(const struct scan *scan, const struct holding *holding)
{
    stack_id backwards[LONGEST_PATH];
    uint32_t root = (uint32_t)holding->key;
    size_t length = 0;
    for (; holding->from_site != NO_SITE && length < LONGEST_PATH; length++) {
        const struct site *site = scan->sites->pdata[holding->from_site];
        backwards[length] = site ? site->key.stack : 0;
        holding = map_find(&scan->holdings, holding_key(holding->from_site, root));
    }
    bool is_whole = holding->from_site == NO_SITE;
    GString *path = g_string_new("[");
    for (size_t i = length; i-- > 0;) {
        bool is_shown = i < STEPS_AT_EACH_END || (is_whole && i + STEPS_AT_EACH_END >= length);
        if (is_shown || i == STEPS_AT_EACH_END)
            g_string_append_printf(
                path, "%u%s", is_shown ? stacks_keep(scan->process->run->stacks, backwards[i]) : 0,
                i ? "," : "");
    }
    return g_string_free(g_string_append_c(path, ']'), FALSE);
}

static bool holds_more(const struct holding *a, const struct holding *b)
{
    return a->bytes != b->bytes ? a->bytes > b->bytes : a->key < b->key;
}

void scan_store_holders(struct scan *scan)
{
    static const char *const kinds[] = {
        [ROOT_GLOBAL] = "global",   [ROOT_MODULE] = "module", [ROOT_THREAD] = "thread",
        [ROOT_MAPPING] = "mapping", [ROOT_KEPT] = "kept",     [ROOT_RUNTIME] = "runtime",
        [ROOT_PARENT] = "parent"};
    g_autofree const struct holding **most = g_new0(const struct holding *, scan->sites->len);
    MAP_EACH (struct holding, holding, &scan->holdings) {
        const struct holding **best = &most[holding->key >> 32];
        if (!*best || holds_more(holding, *best))
            *best = holding;
    }
    struct run *run = scan->process->run;
    for (unsigned i = INHERITED_SITE + 1; i < scan->sites->len; i++) {
        if (!most[i])
            continue;
        const struct site *site = scan->sites->pdata[i];
        const struct root *root = &g_array_index(scan->roots, struct root, (uint32_t)most[i]->key);
        g_autofree char *path = path_to(scan, most[i]);
        store_write(run->record, SQL_holder, "uiiissns", site->id, scan->id,
                    (int64_t)most[i]->count, (int64_t)most[i]->bytes, kinds[root->kind], root->name,
                    stacks_keep(run->stacks, root->stack), path);
    }
}
