/* Folds the blocks that nothing reached under those from which all the others hang. */
#include "passes/passes.h"

#include "passes/passes.sql.h"

enum progress { NOT_LOST, UNSEEN, SEEN, COUNTED };

struct loss {
    uint64_t key; /* the root's site, and the blocks' */
    uint64_t roots, count, bytes;
    bool is_in_cycle;
};

struct folding {
    const struct graph *graph;
    uint8_t *progress; /* for each node */
    uint32_t *queue;
    uint32_t *place; /* for each node of the latest flood: where it is in the queue */
};

/* Oldest site first, so that a cycle's root does not depend on where its blocks happen to lie. */
static uint32_t *list_lost(const struct reach *reach)
{
    const struct graph *graph = reach->graph;
    g_autofree uint32_t *next = g_new0(uint32_t, graph->sites->len + 1);
    for (uint32_t i = 0; i < graph->count; i++)
        next[graph->nodes[i].site + 1] += !reach->root[i];
    for (unsigned site = 1; site < graph->sites->len; site++)
        next[site] += next[site - 1];
    uint32_t *lost = g_new0(uint32_t, reach->lost_count);
    for (uint32_t i = 0; i < graph->count; i++)
        if (!reach->root[i])
            lost[next[graph->nodes[i].site]++] = i;
    return lost;
}

/* Moves what `first` leads to one step on, and gives how many nodes that put in the queue. */
static uint32_t flood(const struct folding *folding, uint32_t first, enum progress from)
{
    uint8_t *progress = folding->progress;
    if (progress[first] != from)
        return 0;
    uint32_t count = 0;
    progress[folding->queue[count++] = first]++;
    for (uint32_t done = 0; done < count; done++) {
        GRAPH_EACH_EDGE (edge, folding->graph, folding->queue[done])
            if (progress[edge->target] == from)
                progress[folding->queue[count++] = edge->target]++;
    }
    return count;
}

/* The place of a node in the queue, or `count` if it is not there. */
static uint32_t place_in_queue(const struct folding *folding, uint32_t node, uint32_t count)
{
    uint32_t place = folding->place[node];
    return place < count && folding->queue[place] == node ? place : count;
}

/* For each place in the queue, whether its node leads back to the first. NULL if none does. */
static bool *find_cycle(const struct folding *folding, uint32_t count)
{
    struct arrival {
        uint32_t from, next; /* a place; 1 + the index of another arrival at the same node */
    };
    bool has_cycle = false;
    for (uint32_t i = 0; i < count; i++) {
        folding->place[folding->queue[i]] = i;
        GRAPH_EACH_EDGE (edge, folding->graph, folding->queue[i])
            has_cycle |= i > 0 && edge->target == folding->queue[0];
    }
    if (!has_cycle)
        return NULL;
    g_autoptr(GArray) arrivals = g_array_new(FALSE, FALSE, sizeof(struct arrival));
    g_autofree uint32_t *latest = g_new0(uint32_t, count + 1), *pending = g_new0(uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        GRAPH_EACH_EDGE (edge, folding->graph, folding->queue[i]) {
            uint32_t *head = &latest[place_in_queue(folding, edge->target, count)];
            g_array_append_val(arrivals, ((struct arrival){i, *head}));
            *head = arrivals->len;
        }
    }
    bool *leads_back = g_new0(bool, count);
    leads_back[0] = true;
    for (uint32_t left = 1; left > 0;) {
        for (uint32_t next = latest[pending[--left]]; next;) {
            struct arrival arrival = g_array_index(arrivals, struct arrival, next - 1);
            if (!leads_back[arrival.from])
                leads_back[pending[left++] = arrival.from] = true;
            next = arrival.next;
        }
    }
    return leads_back;
}

static void count_queue(const struct folding *folding, uint32_t count, struct map *losses)
{
    const struct node *nodes = folding->graph->nodes;
    g_autofree bool *is_in_cycle = find_cycle(folding, count);
    for (uint32_t i = 0; i < count; i++) {
        const struct node *node = &nodes[folding->queue[i]];
        struct loss *loss =
            map_insert(losses, (uint64_t)nodes[folding->queue[0]].site << 32 | node->site);
        loss->roots += i == 0;
        loss->is_in_cycle |= is_in_cycle && is_in_cycle[i];
        loss->count++;
        loss->bytes += node->bytes;
    }
}

/*
 * No block that starts a flood in the first round is reached from an earlier one. So going through
 * them backwards, each that is still untouched is a true root, or one member of a root cycle.
 */
struct map losses_find(const struct reach *reach)
{
    struct map losses = MAP_OF(struct loss);
    if (!reach->lost_count)
        return losses;
    g_autofree uint32_t *lost = list_lost(reach);
    g_autofree uint32_t *queue = g_new(uint32_t, reach->lost_count);
    g_autofree uint8_t *progress = g_new0(uint8_t, reach->graph->count);
    g_autofree uint32_t *place = g_new0(uint32_t, reach->graph->count);
    struct folding folding = {reach->graph, progress, queue, place};
    for (uint32_t i = 0; i < reach->lost_count; i++)
        progress[lost[i]] = UNSEEN;
    uint32_t starts = 0;
    for (uint32_t i = 0; i < reach->lost_count; i++)
        if (flood(&folding, lost[i], UNSEEN))
            lost[starts++] = lost[i];
    while (starts-- > 0)
        count_queue(&folding, flood(&folding, lost[starts], SEEN), &losses);
    return losses;
}

void losses_store(const struct map *losses, const struct graph *graph, struct run *run,
                  int64_t scan)
{
    MAP_EACH (struct loss, loss, losses)
        sql_loss(run->record, scan, graph_site(graph, (uint32_t)(loss->key >> 32))->id,
                 graph_site(graph, (uint32_t)loss->key)->id, loss->roots, loss->count, loss->bytes,
                 loss->is_in_cycle);
}

static void store_behind_losses(const struct reach *reach, struct run *run, int64_t scan)
{
    const struct graph *graph = reach->graph;
    struct map sums = MAP_OF(struct loss);
    for (uint32_t i = 0; i < graph->count; i++) {
        const struct root *root = graph_root(graph, reach->root[i]);
        const struct graph_site *site = graph_site(graph, graph->nodes[i].site);
        if (!reach->root[i] || root->kind != ROOT_LOST || site->exempting_root)
            continue;
        struct loss *sum = map_insert(&sums, (uint64_t)root->stack << 32 | site->id);
        sum->count++;
        sum->bytes += graph->nodes[i].bytes;
    }
    MAP_EACH (struct loss, sum, &sums)
        sql_behind_loss(run->record, scan, stacks_keep(run->stacks, (stack_id)(sum->key >> 32)),
                        (uint32_t)sum->key, sum->count, sum->bytes);
    map_clear(&sums);
}

void strays_store(const struct graph *extents, struct run *run, int64_t scan)
{
    struct reach reach;
    reach_find(&reach, extents);
    struct map losses = losses_find(&reach);
    MAP_EACH (struct loss, loss, &losses)
        sql_stray(run->record, scan, graph_site(extents, (uint32_t)(loss->key >> 32))->id,
                  loss->roots, loss->bytes);
    store_behind_losses(&reach, run, scan);
    map_clear(&losses);
    reach_clear(&reach);
}
