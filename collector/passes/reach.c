/* Follows pointers from the roots, breadth first, so that the path to each block is a shortest one.
 */
#include "passes/passes.h"

#include "passes/passes.sql.h"

enum { STEPS_AT_EACH_END = 3, LONGEST_PATH = 256, LOOK_AHEAD = 8 };

/* The blocks of one site that one root reaches. */
struct holding {
    uint64_t key; /* see holding_key */
    uint64_t count, bytes;
    uint32_t from_site; /* of the block that led to the first of them, or NO_SITE */
};

struct search {
    struct reach *reach;
    uint32_t *queue; /* of nodes; each enters once */
    uint32_t queued, followed;
};

static uint64_t holding_key(uint32_t site, uint32_t root)
{
    return (uint64_t)site << 32 | root;
}

static void visit(struct search *search, uint32_t index, uint32_t root, uint32_t from_site)
{
    struct reach *reach = search->reach;
    if (reach->root[index])
        return;
    reach->root[index] = root;
    if (from_site == NO_SITE)
        reach->is_entry[index] = true;
    search->queue[search->queued++] = index;
    const struct node *node = &reach->graph->nodes[index];
    struct holding *holding = map_insert(&reach->holdings, holding_key(node->site, root));
    if (holding->count++ == 0)
        holding->from_site = from_site;
    holding->bytes += node->bytes;
}

static void follow(struct search *search)
{
    const struct graph *graph = search->reach->graph;
    for (; search->followed < search->queued; search->followed++) {
        if (search->followed + LOOK_AHEAD < search->queued)
            __builtin_prefetch(graph->edges +
                               graph->first_edge[search->queue[search->followed + LOOK_AHEAD]]);
        uint32_t index = search->queue[search->followed];
        GRAPH_EACH_EDGE (edge, graph, index)
            visit(search, edge->target, search->reach->root[index], graph->nodes[index].site);
    }
}

/* A root gets a block only if no root of a more telling rank reaches it, by however long a path. */
static enum root_kind rank_of(enum root_kind kind)
{
    return kind == ROOT_MODULE ? ROOT_GLOBAL : kind == ROOT_PARENT ? ROOT_MAPPING : kind;
}

void reach_find(struct reach *reach, const struct graph *graph)
{
    *reach = (struct reach){graph, g_new0(uint32_t, graph->count), g_new0(bool, graph->count),
                            .holdings = MAP_OF(struct holding)};
    ask_for_huge_pages(reach->root, graph->count * sizeof *reach->root);
    g_autofree uint32_t *queue = g_new(uint32_t, graph->count);
    struct search search = {.reach = reach, .queue = queue};
    enum root_kind rank = ROOT_GLOBAL;
    for (unsigned i = 0; i < graph->root_pointers->len; i++) {
        struct root_pointer pointer = g_array_index(graph->root_pointers, struct root_pointer, i);
        if (rank != rank_of(graph_root(graph, pointer.root)->kind))
            follow(&search);
        rank = rank_of(graph_root(graph, pointer.root)->kind);
        visit(&search, pointer.target, pointer.root, NO_SITE);
    }
    follow(&search);
    for (uint32_t i = 0; i < graph->count; i++)
        if (graph_site(graph, graph->nodes[i].site)->exempting_root)
            visit(&search, i, graph_site(graph, graph->nodes[i].site)->exempting_root, NO_SITE);
    follow(&search);
    reach->lost_count = graph->count - search.queued;
}

void reach_clear(struct reach *reach)
{
    g_free(reach->root);
    g_free(reach->is_entry);
    map_clear(&reach->holdings);
}

uint64_t reach_count_kept_by(const struct reach *reach, enum root_kind kind)
{
    uint64_t count = 0;
    MAP_EACH (struct holding, holding, &reach->holdings)
        if (holding->key >> 32 >= FIRST_OWN_SITE &&
            graph_root(reach->graph, (uint32_t)holding->key)->kind == kind)
            count += holding->count;
    return count;
}

GArray *reach_lost_stacks(const struct reach *reach)
{
    const struct graph *graph = reach->graph;
    g_autofree bool *has_loss = g_new0(bool, graph->sites->len);
    for (uint32_t i = 0; reach->lost_count && i < graph->count; i++)
        has_loss[graph->nodes[i].site] |= !reach->root[i];
    GArray *stacks = g_array_new(FALSE, FALSE, sizeof(stack_id));
    for (unsigned i = FIRST_OWN_SITE; i < graph->sites->len; i++)
        if (has_loss[i] && graph_site(graph, i)->stack)
            g_array_append_vals(stacks, &graph_site(graph, i)->stack, 1);
    return stacks;
}

/* Each site on it was first reached, under this root, from the one before. */
static char *path_to(const struct reach *reach, const struct holding *holding,
                     struct stacks *stacks)
{
    stack_id backwards[LONGEST_PATH];
    uint32_t root = (uint32_t)holding->key;
    size_t length = 0;
    for (; holding->from_site != NO_SITE && length < LONGEST_PATH; length++) {
        backwards[length] = graph_site(reach->graph, holding->from_site)->stack;
        holding = map_find(&reach->holdings, holding_key(holding->from_site, root));
    }
    bool is_whole = holding->from_site == NO_SITE;
    GString *path = g_string_new("[");
    for (size_t i = length; i-- > 0;) {
        bool is_shown = i < STEPS_AT_EACH_END || (is_whole && i + STEPS_AT_EACH_END >= length);
        if (is_shown || i == STEPS_AT_EACH_END)
            g_string_append_printf(path, "%u%s", is_shown ? stacks_keep(stacks, backwards[i]) : 0,
                                   i ? "," : "");
    }
    return g_string_free(g_string_append_c(path, ']'), FALSE);
}

static bool holds_more(const struct holding *a, const struct holding *b)
{
    return a->bytes != b->bytes ? a->bytes > b->bytes : a->key < b->key;
}

void reach_store(const struct reach *reach, struct run *run, int64_t scan)
{
    const struct graph *graph = reach->graph;
    g_autofree const struct holding **most = g_new0(const struct holding *, graph->sites->len);
    MAP_EACH (struct holding, holding, &reach->holdings) {
        const struct holding **best = &most[holding->key >> 32];
        if (!*best || holds_more(holding, *best))
            *best = holding;
    }
    for (unsigned i = FIRST_OWN_SITE; i < graph->sites->len; i++) {
        if (!most[i])
            continue;
        const struct root *root = graph_root(graph, (uint32_t)most[i]->key);
        g_autofree char *path = path_to(reach, most[i], run->stacks);
        sql_holder(run->record, graph_site(graph, i)->id, scan, most[i]->count, most[i]->bytes,
                   root->kind, root->name, stacks_keep(run->stacks, root->stack), path);
    }
}
