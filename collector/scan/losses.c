/* Folds the blocks that nothing reached under those from which all the others hang. */
#include "scan/scan.h"

#include "blocks/sites.h"
#include "scan/scan.sql.h"
#include "store/store.h"

/* The root of a lost node, between the two passes. */
#define SEEN UINT32_MAX

struct loss {
    uint64_t key; /* the root's site, and the blocks' */
    uint64_t roots, count, bytes;
};

/* Oldest site first, so that a cycle's root does not depend on where its blocks happen to lie. */
static uint32_t *list_lost(const struct scan *scan, uint32_t count)
{
    const struct graph *graph = &scan->graph;
    g_autofree uint32_t *next = g_new0(uint32_t, scan->sites->len + 1);
    for (uint32_t i = 0; i < graph->count; i++)
        next[graph->nodes[i].site + 1] += !graph->nodes[i].root;
    for (unsigned site = 1; site < scan->sites->len; site++)
        next[site] += next[site - 1];
    uint32_t *lost = g_new0(uint32_t, count);
    for (uint32_t i = 0; i < graph->count; i++)
        if (!graph->nodes[i].root)
            lost[next[graph->nodes[i].site]++] = i;
    return lost;
}

/* Relabels what `first` leads to, and gives how many nodes that put in the queue. */
static uint32_t flood(struct scan *scan, uint32_t first, uint32_t from, uint32_t to)
{
    struct node *nodes = scan->graph.nodes;
    if (nodes[first].root != from)
        return 0;
    uint32_t count = 0;
    nodes[scan->queue[count++] = first].root = to;
    for (uint32_t done = 0; done < count; done++) {
        const struct node *node = &nodes[scan->queue[done]];
        for (uint32_t edge = node->first_edge; edge < node[1].first_edge; edge++)
            if (nodes[scan->graph.edges[edge]].root == from)
                nodes[scan->queue[count++] = scan->graph.edges[edge]].root = to;
    }
    return count;
}

static void count_queue(const struct scan *scan, uint32_t count, struct map *losses)
{
    const struct node *nodes = scan->graph.nodes;
    for (uint32_t i = 0; i < count; i++) {
        const struct node *node = &nodes[scan->queue[i]];
        struct loss *loss =
            map_insert(losses, (uint64_t)nodes[scan->queue[0]].site << 32 | node->site);
        loss->roots += i == 0;
        loss->count++;
        loss->bytes += node->bytes;
    }
}

static uint32_t site_id(const struct scan *scan, uint32_t index)
{
    return ((const struct site *)scan->sites->pdata[index])->id;
}

/*
 * No block that starts a flood in the first pass is reached from an earlier one. So going through
 * them backwards, each that is still untouched is a true root, or one member of a root cycle.
 */
void scan_store_losses(struct scan *scan)
{
    uint32_t count = scan->graph.count - scan->queued, starts = 0;
    scan->has_losses = count;
    if (!count)
        return;
    g_autofree uint32_t *lost = list_lost(scan, count);
    for (uint32_t i = 0; i < count; i++)
        if (flood(scan, lost[i], 0, SEEN))
            lost[starts++] = lost[i];
    struct map losses = MAP_OF(struct loss);
    while (starts-- > 0)
        count_queue(scan, flood(scan, lost[starts], SEEN, 0), &losses);

    MAP_EACH (struct loss, loss, &losses)
        store_write(scan->process->run->record, SQL_loss, "iuuiii", scan->id,
                    site_id(scan, (uint32_t)(loss->key >> 32)), site_id(scan, (uint32_t)loss->key),
                    (int64_t)loss->roots, (int64_t)loss->count, (int64_t)loss->bytes);
    map_clear(&losses);
}
