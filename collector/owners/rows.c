/* Keeps the heaviest groups and the main one of each site, with the way to them. */
#include "owners/rows.h"

#include "owners/owners.sql.h"

enum { HEAVY_BRANCHES = 10000, MOST_BRANCHES = 60000, MOST_SHARES = 10000 };

struct choice {
    const struct tree *tree;
    bool *is_kept; /* for each branch */
    unsigned count;
};

struct weight {
    uint64_t bytes, index;
};

static int heaviest_first(const void *left, const void *right)
{
    const struct weight *a = left, *b = right;
    return a->bytes != b->bytes ? (a->bytes < b->bytes) - (a->bytes > b->bytes)
                                : (a->index > b->index) - (a->index < b->index);
}

static void keep(struct choice *choice, uint32_t index)
{
    for (; index != TOP && !choice->is_kept[index];
         index = tree_branch(choice->tree, index)->parent) {
        choice->is_kept[index] = true;
        choice->count++;
    }
}

static void keep_groups(struct choice *choice)
{
    const struct tree *tree = choice->tree;
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(struct weight));
    for (uint32_t i = 1; i < tree->branches->len; i++)
        if (tree_branch(tree, i)->count)
            g_array_append_vals(groups, &(struct weight){tree_branch(tree, i)->bytes, i}, 1);
    g_array_sort(groups, heaviest_first);
    g_autofree bool *has_site = g_new0(bool, tree->typing->graph->sites->len);
    for (unsigned i = 0; i < groups->len && choice->count < MOST_BRANCHES; i++) {
        uint32_t index = (uint32_t)g_array_index(groups, struct weight, i).index;
        bool *has_own_site = &has_site[tree_branch(tree, index)->site];
        if (choice->count < HEAVY_BRANCHES || !*has_own_site)
            keep(choice, index);
        *has_own_site = true;
    }
}

/* Cycles first, then owners, each by the weight of what they hold. */
static GArray *choose_shares(struct choice *choice)
{
    const struct tree *tree = choice->tree;
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(struct weight));
    MAP_EACH (struct share, share, &tree->shares) {
        uint64_t rank = (uint64_t)share->closes_cycle << 63 | (uint64_t)share->owns << 62;
        struct weight weight = {rank | tree_branch(tree, (uint32_t)share->key)->retained_bytes,
                                share->key};
        g_array_append_vals(order, &weight, choice->is_kept[(uint32_t)share->key]);
    }
    g_array_sort(order, heaviest_first);
    GArray *shares = g_array_new(FALSE, FALSE, sizeof(struct share));
    unsigned limit = choice->count + MOST_SHARES;
    for (unsigned i = 0; i < MIN(order->len, MOST_SHARES) && choice->count < limit; i++) {
        const struct share *share =
            map_find(&tree->shares, g_array_index(order, struct weight, i).index);
        keep(choice, (uint32_t)(share->key >> 32));
        g_array_append_vals(shares, share, 1);
    }
    return shares;
}

struct owner_rows owner_rows_choose(const struct tree *tree)
{
    const struct graph *graph = tree->typing->graph;
    g_autofree bool *is_kept = g_new0(bool, tree->branches->len);
    struct choice choice = {tree, is_kept, 0};
    keep_groups(&choice);
    struct owner_rows rows = {g_array_new(FALSE, FALSE, sizeof(struct branch)),
                              g_array_new(FALSE, FALSE, sizeof(struct branch)),
                              choose_shares(&choice), .explained_bytes = tree->explained_bytes};
    g_autofree uint32_t *ids = g_new0(uint32_t, tree->branches->len);
    for (uint32_t i = 1; i < tree->branches->len; i++) {
        struct branch branch = *tree_branch(tree, i);
        rows.count += branch.count;
        rows.bytes += branch.bytes;
        if (!is_kept[i])
            continue;
        bool is_field = branch.depth % 2;
        branch.parent = ids[branch.parent];
        branch.site = is_field || branch.site == NO_SITE ? 0 : graph_site(graph, branch.site)->id;
        ids[i] = g_array_append_val(is_field ? rows.fields : rows.groups, branch)->len;
    }
    for (unsigned i = 0; i < rows.shares->len; i++) {
        struct share *share = &g_array_index(rows.shares, struct share, i);
        share->key = (uint64_t)ids[share->key >> 32] << 32 | ids[(uint32_t)share->key];
    }
    return rows;
}

void owner_rows_store(const struct owner_rows *rows, struct record *record, int64_t snapshot)
{
    for (unsigned i = 0; i < rows->fields->len; i++) {
        const struct branch *field = &g_array_index(rows->fields, struct branch, i);
        sql_add_heap_field(record, snapshot, i + 1, field->parent, field->root, field->name,
                           field->function, field->grip, field->retained_bytes);
    }
    for (unsigned i = 0; i < rows->groups->len; i++) {
        const struct branch *group = &g_array_index(rows->groups, struct branch, i);
        sql_add_heap_group(record, snapshot, i + 1, group->parent, group->type, group->is_storage,
                           group->site, group->count, group->bytes, group->spare_bytes,
                           group->retained_bytes, group->looks_counted);
    }
    for (unsigned i = 0; i < rows->shares->len; i++) {
        const struct share *share = &g_array_index(rows->shares, struct share, i);
        sql_add_heap_share(record, snapshot, share->key >> 32, (uint32_t)share->key, share->count,
                           share->owns, share->closes_cycle);
    }
}

void owner_rows_forget(struct record *record, int64_t snapshot)
{
    sql_forget_heap_shares(record, snapshot);
    sql_forget_heap_groups(record, snapshot);
    sql_forget_heap_fields(record, snapshot);
    sql_forget_heap_snapshot(record, snapshot);
}

void owner_rows_clear(struct owner_rows *rows)
{
    g_clear_pointer(&rows->fields, g_array_unref);
    g_clear_pointer(&rows->groups, g_array_unref);
    g_clear_pointer(&rows->shares, g_array_unref);
}
