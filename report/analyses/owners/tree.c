/* Links the rows of a snapshot. A row is taken only once the way from a root to it is known. */
#include "analyses/owners/tree.h"

#include "analyses/owners/tree.sql.h"
#include "core/arrays.h"

/* Far beyond what the collector writes, and small enough that no sum overflows. */
enum { MOST_ROWS = 1 << 18 };
#define MOST_BYTES (INT64_C(1) << 44)

struct loading {
    struct heap_tree *heap;
    GArray *holder_ids; /* for each field */
    GPtrArray *groups;  /* by id; NULL for one that was left out */
};

static int64_t bounded(int64_t number)
{
    return CLAMP(number, 0, MOST_BYTES);
}

static void *by_id(const GPtrArray *rows, int64_t id)
{
    return id >= 1 && id <= rows->len ? rows->pdata[id - 1] : NULL;
}

static bool comes_next(struct heap_tree *heap, const GPtrArray *rows, int64_t id)
{
    bool is_next = id == rows->len + 1 && id <= MOST_ROWS;
    heap->is_damaged |= !is_next;
    return is_next;
}

static void load_fields(struct loading *loading)
{
    struct heap_tree *heap = loading->heap;
    EACH_ROW (row, sql_fields(heap->context->record, heap->snapshot.id)) {
        if (!comes_next(heap, heap->fields, row->id))
            continue;
        struct heap_field field = {.root = row->holder ? ROOT_NONE : row->root,
                                   .name = context_text(heap->context, row->name),
                                   .function = context_text(heap->context, row->function),
                                   .grip = row->grip,
                                   .retained_bytes = bounded(row->retained_bytes)};
        g_ptr_array_add(heap->fields, g_memdup2(&field, sizeof field));
        g_array_append_vals(loading->holder_ids, &row->holder, 1);
    }
}

/* NULL unless it is a root, or its holder has been taken and is not too deep. */
static struct heap_field *reach_field(struct loading *loading, int64_t id)
{
    struct heap_tree *heap = loading->heap;
    struct heap_field *field = by_id(heap->fields, id);
    if (field && !field->root && !field->holder) {
        const struct heap_group *holder =
            by_id(loading->groups, g_array_index(loading->holder_ids, int64_t, id - 1));
        unsigned depth = 1;
        for (const struct heap_group *above = holder; above; above = above->field->holder)
            depth++;
        field->holder = depth < HEAP_DEEPEST ? holder : NULL;
    }
    bool is_reached = field && (field->root || field->holder);
    heap->is_damaged |= !is_reached;
    return is_reached ? field : NULL;
}

static void load_groups(struct loading *loading)
{
    struct heap_tree *heap = loading->heap;
    EACH_ROW (row, sql_groups(heap->context->record, heap->snapshot.id)) {
        if (!comes_next(heap, loading->groups, row->id))
            continue;
        struct heap_group read = {reach_field(loading, row->field),
                                  context_text(heap->context, row->type),
                                  row->is_storage,
                                  row->looks_counted,
                                  row->site,
                                  context_stack(heap->context, row->stack),
                                  bounded(row->count),
                                  bounded(row->bytes),
                                  .retained_bytes = bounded(row->retained_bytes)};
        struct heap_group *group = read.field ? g_memdup2(&read, sizeof read) : NULL;
        g_ptr_array_add(loading->groups, group);
        if (group)
            g_ptr_array_add(heap->groups, group);
    }
}

static void load_shares(struct loading *loading)
{
    struct heap_tree *heap = loading->heap;
    EACH_ROW (row, sql_shares(heap->context->record, heap->snapshot.id)) {
        struct heap_group *held = by_id(loading->groups, row->held);
        const struct heap_field *field = reach_field(loading, row->field);
        heap->is_damaged |= !held;
        if (!held || !field || heap->shares->len == MOST_ROWS)
            continue;
        struct heap_share share = {
            field, held, bounded(row->count), row->owns, row->closes_cycle, held->shares};
        g_ptr_array_add(heap->shares, g_memdup2(&share, sizeof share));
        held->shares = heap->shares->pdata[heap->shares->len - 1];
    }
}

/* Backwards, so that lists are in the record's order and totals are whole before they are used. */
static void link_downwards(struct heap_tree *heap)
{
    for (unsigned i = heap->groups->len; i-- > 0;) {
        struct heap_group *group = heap->groups->pdata[i];
        struct heap_field *field = (struct heap_field *)group->field;
        group->next = field->groups;
        field->groups = group;
        group->total_bytes += group->bytes;
        field->total_bytes += group->total_bytes;
        if (field->holder)
            ((struct heap_group *)field->holder)->total_bytes += group->total_bytes;
    }
    for (unsigned i = heap->fields->len; i-- > 0;) {
        struct heap_field *field = heap->fields->pdata[i];
        if (!field->root && !field->holder)
            continue;
        const struct heap_field **first =
            field->root ? &heap->roots : &((struct heap_group *)field->holder)->fields;
        field->next = *first;
        *first = field;
    }
}

static int most_bytes_first(const void *left, const void *right)
{
    return ORDER((*(const struct heap_group *const *)right)->bytes,
                 (*(const struct heap_group *const *)left)->bytes);
}

static void index_sites(struct heap_tree *heap)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, heap->groups, NULL, NULL);
    g_ptr_array_sort(sorted, most_bytes_first);
    EACH_POINTER (struct heap_group, group, sorted) {
        GPtrArray *groups = g_hash_table_lookup(heap->by_site, &group->site);
        if (!groups)
            g_hash_table_insert(heap->by_site, &group->site, groups = g_ptr_array_new());
        g_ptr_array_add(groups, group);
    }
}

struct heap_tree *heap_tree_load(struct context *context, const struct heap_snapshot *snapshot)
{
    struct heap_tree *heap = g_new(struct heap_tree, 1);
    *heap = (struct heap_tree){context,
                               *snapshot,
                               .groups = g_ptr_array_new_with_free_func(g_free),
                               .fields = g_ptr_array_new_with_free_func(g_free),
                               .shares = g_ptr_array_new_with_free_func(g_free),
                               .by_site = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL,
                                                                (GDestroyNotify)g_ptr_array_unref)};
    g_autoptr(GArray) holder_ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    struct loading loading = {heap, holder_ids, groups};
    load_fields(&loading);
    load_groups(&loading);
    load_shares(&loading);
    link_downwards(heap);
    index_sites(heap);
    return heap;
}

void heap_tree_free(struct heap_tree *heap)
{
    if (!heap)
        return;
    g_hash_table_unref(heap->by_site);
    g_ptr_array_unref(heap->groups);
    g_ptr_array_unref(heap->fields);
    g_ptr_array_unref(heap->shares);
    g_free(heap);
}

const GPtrArray *heap_groups_of_site(const struct heap_tree *heap, int64_t site)
{
    static const GPtrArray none;
    return g_hash_table_lookup(heap->by_site, &site) ?: &none;
}

const struct heap_field *heap_root_of(const struct heap_field *field)
{
    while (field->holder)
        field = field->holder->field;
    return field;
}

bool heap_is_expired(const struct heap_field *field)
{
    while (field->holder && field->grip != GRIP_WEAK)
        field = field->holder->field;
    return field->grip == GRIP_WEAK;
}

bool heap_is_lambda(const struct heap_group *group)
{
    return group->type &&
           (g_str_has_prefix(group->type, "lambda at ") || g_str_equal(group->type, "lambda"));
}

const struct heap_group *heap_filler(const struct heap_field *field)
{
    const struct heap_group *group = field->holder;
    while (group && !(group->site && (group->is_storage || heap_is_lambda(group))))
        group = group->field->holder;
    return group;
}

const struct heap_share *heap_cycle_closer(const struct heap_group *group)
{
    while (group->field->holder)
        group = group->field->holder;
    const struct heap_share *share = group->field->root == ROOT_CYCLE ? group->shares : NULL;
    while (share && !(share->closes_cycle && share->field->holder))
        share = share->next;
    return share;
}
