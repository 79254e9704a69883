/* The tables of the owners view: the heaviest paths of some snapshots. */
#include "analyses/owners/merged.h"
#include "analyses/owners/moments.h"
#include "analyses/views/parts.h"
#include "core/arrays.h"

/* docs/internals/bounds.md states these. */
enum { MOST_SNAPSHOTS = 24, FIRST_OWNERS = 1500, OTHER_OWNERS = 200, CONTENTS = 6, SHARES = 6 };

struct tables {
    struct viz_node *snapshots, *owners, *contents, *shares;
    GHashTable *rows; /* an owner of the current snapshot to its row + 1 */
};

static int64_t rows_in(const struct viz_node *table)
{
    return table->table.cells->len / table->table.columns->len;
}

static struct viz_value row_of(const struct tables *tables, const struct owner *owner)
{
    size_t row = GPOINTER_TO_SIZE(g_hash_table_lookup(tables->rows, owner));
    return row ? viz_count((int64_t)row - 1) : viz_null();
}

static void add_contents(const struct tables *tables, const struct owner *owner)
{
    g_autoptr(GArray) contents = contents_of(owner->groups);
    for (unsigned i = 0; i < MIN(contents->len, CONTENTS); i++) {
        const struct content *content = &g_array_index(contents, struct content, i);
        g_autofree char *what = content_words(content);
        if (content->count)
            VIZ_ROW(tables->contents, row_of(tables, owner), viz_text(what),
                    viz_bytes(content->bytes), viz_frame(content->site));
    }
}

static void add_children(struct tables *tables, const struct owners *owners,
                         const struct owner *above)
{
    EACH_POINTER (const struct owner, child, above->children) {
        if (!child->is_chosen)
            continue;
        const struct owner *owner = owner_past_variable(child);
        struct content content = contents_main(owner->groups);
        g_autofree char *what = content_words(&content);
        void *row = GSIZE_TO_POINTER(rows_in(tables->owners) + 1);
        g_hash_table_insert(tables->rows, (void *)child, row);
        g_hash_table_insert(tables->rows, (void *)owner, row);
        VIZ_ROW(tables->owners, row_of(tables, above), viz_text(owner_label(owners, owner, above)),
                viz_text(what), viz_bytes(owner->bytes), viz_bytes(owner->total_bytes),
                viz_count(owner->is_expired));
        add_contents(tables, owner);
        add_children(tables, owners, owner);
    }
}

/* A share's own field may hold nothing and so have no row. It leads to the nearest that has. */
static void add_shares(const struct tables *tables, const struct owners *owners,
                       const struct owner *held)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    EACH_POINTER (const struct heap_group, group, held->groups) {
        for (const struct heap_share *share = group->shares; share; share = share->next) {
            const struct owner *from = owners_find(owners, share->field), *shown = from;
            if (from == held || g_hash_table_size(seen) == SHARES ||
                !g_hash_table_add(seen, (void *)from))
                continue;
            while (shown->parent && !g_hash_table_contains(tables->rows, shown))
                shown = shown->parent;
            VIZ_ROW(tables->shares, row_of(tables, held), row_of(tables, shown),
                    viz_text(from->words),
                    viz_text(share->closes_cycle ? "Cycle closed by"
                             : from->is_expired  ? "Weak pointer"
                             : share->owns       ? "Also owned by"
                                                 : "Raw pointer"));
        }
    }
}

static void add_snapshot(struct tables *tables, struct context *context,
                         const struct heap_snapshot *snapshot, bool is_first)
{
    struct heap_tree *heap = heap_tree_load(context, snapshot);
    struct owners *owners = owners_merge(heap);
    int64_t omitted = owners_choose(owners, is_first ? FIRST_OWNERS : OTHER_OWNERS);
    int64_t top = rows_in(tables->owners);
    VIZ_ROW(tables->snapshots, viz_text(moment_words(context, snapshot)), viz_count(top),
            viz_count(omitted), viz_count(snapshot->has_types), viz_count(is_first));
    VIZ_ROW(tables->owners, viz_null(), viz_text("the heap"),
            viz_text(VIZ_COUNTED(snapshot->count, "blocks")), viz_bytes(snapshot->bytes),
            viz_bytes(snapshot->bytes), viz_count(0));
    g_hash_table_insert(tables->rows, owners->top, GSIZE_TO_POINTER(top + 1));
    add_children(tables, owners, owners->top);
    EACH_POINTER (const struct owner, owner, owners->all)
        if (g_hash_table_contains(tables->rows, owner))
            add_shares(tables, owners, owner);
    g_hash_table_remove_all(tables->rows);
    owners_free(owners);
    heap_tree_free(heap);
}

static struct tables tables_new(struct viz_node *view)
{
    static const struct viz_column snapshots[] = {{"name", NULL},     {"top", NULL},
                                                  {"omitted", NULL},  {"has_types", NULL},
                                                  {"is_first", NULL}, {0}};
    static const struct viz_column owners[] = {{"parent", NULL},
                                               {"label", NULL},
                                               {"what", NULL},
                                               {"bytes", NULL},
                                               {"total", NULL},
                                               {"is_expired", NULL},
                                               {0}};
    static const struct viz_column contents[] = {
        {"owner", NULL}, {"what", NULL}, {"bytes", NULL}, {"site", NULL}, {0}};
    static const struct viz_column shares[] = {
        {"owner", NULL}, {"from", NULL}, {"path", NULL}, {"relation", NULL}, {0}};
    struct tables tables = {.rows = g_hash_table_new(NULL, NULL)};
    tables.snapshots = viz_table(view, "snapshots", NULL, snapshots);
    tables.owners = viz_table(view, "owners", NULL, owners);
    tables.contents = viz_table(view, "contents", NULL, contents);
    tables.shares = viz_table(view, "shares", NULL, shares);
    return tables;
}

void owners_view_show(struct context *context, const struct heap_snapshot *first,
                      struct viz_node *parent)
{
    g_autoptr(GArray) snapshots = heap_snapshots(context, 0);
    g_autoptr(GPtrArray) ends = moments_at_ends(snapshots);
    if (!ends->len)
        return;
    first = first
                ?: moment_of_note(context, snapshots,
                                  ((struct heap_snapshot *)ends->pdata[0])->process);
    struct viz_node *view = viz_section(parent, NULL, NULL);
    view->role = VIZ_OWNERS;
    struct tables tables = tables_new(view);
    EACH (const struct heap_snapshot, snapshot, snapshots)
        if (snapshot->process == first->process &&
            (snapshot->id == first->id || rows_in(tables.snapshots) < MOST_SNAPSHOTS - 1))
            add_snapshot(&tables, context, snapshot, snapshot->id == first->id);
    EACH_POINTER (const struct heap_snapshot, end, ends)
        if (end->process != first->process && rows_in(tables.snapshots) < MOST_SNAPSHOTS)
            add_snapshot(&tables, context, moment_of_note(context, snapshots, end->process), false);
    if (rows_in(tables.snapshots) < snapshots->len)
        viz_paragraph(view, VIZ_MUTED, "The record has %s; track why --pid shows them.",
                      VIZ_COUNTED(snapshots->len - rows_in(tables.snapshots), "more snapshots"));
    g_hash_table_unref(tables.rows);
}
