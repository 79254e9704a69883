/* Compares the snapshots nearest to each side, path by path. */
#include "commands/diff/owners.h"

#include "analyses/owners/merged.h"
#include "analyses/owners/moments.h"
#include "cli/limit.h"

#include <string.h>

/* What all owners with one path hold. */
struct amount {
    int64_t count, bytes;
    const struct owner *first;
};

struct view {
    const struct side *side;
    GArray *snapshots;
    const struct heap_snapshot *snapshot; /* NULL at the start */
    bool is_exact;                        /* it is of the side's very moment */
    struct heap_tree *heap;
    struct owners *owners;
    GHashTable *amounts; /* by key_of */
};

struct growth {
    struct view views[SIDES];
    bool is_one_record;
};

/* The numbers in "lambda at hud.cpp:31" and "thread io (tid 7)" count only within a record. */
static char *key_of(const struct growth *growth, const struct owner *owner)
{
    GString *key = g_string_new(owner->is_expired ? "weak " : "own ");
    for (const char *at = owner->words; *at; at++) {
        g_string_append_c(key, *at);
        if (!growth->is_one_record && (*at == ':' || g_str_has_suffix(key->str, "(tid ")))
            at += strspn(at + 1, "0123456789");
    }
    return g_string_free(key, FALSE);
}

static struct amount amount_of(const struct growth *growth, unsigned side,
                               const struct owner *owner)
{
    g_autofree char *key = key_of(growth, owner);
    const struct amount *amount = g_hash_table_lookup(growth->views[side].amounts, key);
    return amount ? *amount : (struct amount){0};
}

static void load(struct growth *growth, struct view *view)
{
    if (!view->snapshot)
        return;
    view->heap = heap_tree_load(view->side->context, view->snapshot);
    view->owners = owners_merge(view->heap);
    EACH_POINTER (const struct owner, owner, view->owners->all) {
        g_autofree char *key = key_of(growth, owner);
        struct amount *amount = g_hash_table_lookup(view->amounts, key);
        if (!amount)
            g_hash_table_insert(view->amounts, g_steal_pointer(&key),
                                amount =
                                    g_memdup2(&(struct amount){.first = owner}, sizeof *amount));
        amount->count += contents_main(owner->groups).count;
        amount->bytes += owner->total_bytes;
    }
}

/* False if the process has no snapshot for the side. */
static bool choose_in(const struct growth *growth, struct view *view, uint32_t process)
{
    const struct named_moment *moment = &view->side->moment;
    view->snapshot = NULL;
    view->is_exact = moment->when == AT_START;
    if (moment->when == AT_END) {
        /* Two runs that both tear everything down would have nothing to compare. */
        view->snapshot = growth->is_one_record
                             ? heap_snapshot_at_end(view->snapshots, process)
                             : moment_of_note(view->side->context, view->snapshots, process);
        view->is_exact = view->snapshot && (view->snapshot->moment == MOMENT_EXIT ||
                                            view->snapshot->moment == MOMENT_END);
    }
    EACH (const struct mark, mark, moment->marks) {
        if (mark->process != process)
            continue;
        view->snapshot = moment_near(view->snapshots, moment->name, mark);
        view->is_exact = view->snapshot && moment_is_at(view->snapshot, mark);
    }
    return view->snapshot || view->is_exact;
}

/* The largest process that has both sides; of two records, the largest of each. */
static bool choose(struct growth *growth)
{
    bool is_found[SIDES] = {0};
    for (unsigned i = 0; i < SIDES; i++) {
        g_autoptr(GPtrArray) ends = moments_at_ends(growth->views[i].snapshots);
        for (unsigned k = 0; k < ends->len && !is_found[i]; k++) {
            uint32_t process = ((const struct heap_snapshot *)ends->pdata[k])->process;
            is_found[i] =
                choose_in(growth, &growth->views[i], process) &&
                (!growth->is_one_record || choose_in(growth, &growth->views[!i], process));
        }
    }
    return is_found[BEFORE] && is_found[AFTER] && growth->views[AFTER].snapshot;
}

static struct viz_value change(enum viz_type type, int64_t before, int64_t after)
{
    return (struct viz_value){type, true, .integer = after - before};
}

static void show_children(const struct growth *growth, const struct owner *above,
                          struct viz_node *parent)
{
    EACH_POINTER (const struct owner, child, above->children) {
        if (!child->is_chosen)
            continue;
        const struct owner *owner = owner_past_variable(child);
        struct amount before = amount_of(growth, BEFORE, owner),
                      after = amount_of(growth, AFTER, owner);
        struct content content = contents_main(owner->groups);
        g_autofree char *what = content_words(&content);
        g_autoptr(GString) text =
            g_string_new(VIZ_WORDS(change(VIZ_BYTES, before.bytes, after.bytes)));
        g_string_append_printf(text, "  %s%s%s",
                               owner_label(growth->views[AFTER].owners, owner, above),
                               *what ? ": " : "", what);
        if (before.count != after.count)
            g_string_append_printf(text, " (%s)",
                                   VIZ_WORDS(change(VIZ_COUNT, before.count, after.count)));
        if (owner->is_expired && !above->is_expired)
            g_string_append(text, ", with no owner left");
        show_children(growth, owner,
                      viz_tree(parent, owner->is_expired ? VIZ_MUTED : VIZ_PLAIN, content.site,
                               "%s", text->str));
    }
}

static void show_entry(const struct growth *growth, const struct owner *owner,
                       struct viz_node *list)
{
    struct amount before = amount_of(growth, BEFORE, owner),
                  after = amount_of(growth, AFTER, owner);
    g_autoptr(GArray) path = heap_path(growth->views[AFTER].heap, owner->field);
    struct content content = contents_main(owner->groups);
    struct viz_node *entry = viz_section(list, NULL, NULL);
    heap_path_show(path, entry, "path");
    viz_field(entry, "type", NULL, viz_text(content.type));
    viz_field(entry, "site", NULL, viz_frame(content.site));
    viz_field(entry, "count_change", NULL, viz_count(after.count - before.count));
    viz_field(entry, "count_before", NULL, viz_count(before.count));
    viz_field(entry, "count_after", NULL, viz_count(after.count));
    viz_field(entry, "bytes_change", NULL, viz_bytes(after.bytes - before.bytes));
    viz_field(entry, "bytes_before", NULL, viz_bytes(before.bytes));
    viz_field(entry, "bytes_after", NULL, viz_bytes(after.bytes));
}

static int64_t growth_of(const struct growth *growth, const struct owner *owner)
{
    struct amount after = amount_of(growth, AFTER, owner);
    return after.first == owner ? after.bytes - amount_of(growth, BEFORE, owner).bytes : 0;
}

static int most_grown_first(const void *left, const void *right, void *growth)
{
    return ORDER(growth_of(growth, *(struct owner *const *)right),
                 growth_of(growth, *(struct owner *const *)left));
}

/* Gives how many are left out. */
static int64_t show_growth(struct growth *growth, unsigned limit, struct viz_node *section,
                           struct viz_node *list)
{
    struct owners *owners = growth->views[AFTER].owners;
    EACH_POINTER (struct owner, owner, owners->all)
        owner->weight = growth_of(growth, owner);
    int64_t omitted = owners_choose(owners, limit);
    g_autoptr(GPtrArray) grown = g_ptr_array_new();
    g_ptr_array_sort_with_data(owners->top->children, most_grown_first, growth);
    EACH_POINTER (struct owner, owner, owners->all) {
        if (!owner->is_chosen)
            continue;
        g_ptr_array_sort_with_data(owner->children, most_grown_first, growth);
        if (!owner->is_expired && growth_of(growth, owner) > 0)
            g_ptr_array_add(grown, owner);
    }
    g_ptr_array_sort_with_data(grown, most_grown_first, growth);
    EACH_POINTER (const struct owner, owner, grown)
        show_entry(growth, owner, list);
    struct viz_node *tree = viz_list(section, NULL, NULL);
    show_children(growth, owners->top, tree);
    if (!tree->children->len)
        viz_paragraph(section, VIZ_PLAIN, "None.");
    return omitted;
}

static void show_moments(const struct growth *growth, struct viz_node *section)
{
    const char *words[SIDES];
    for (unsigned i = 0; i < SIDES; i++) {
        const struct view *view = &growth->views[i];
        words[i] = view->snapshot ? moment_words(view->side->context, view->snapshot) : "the start";
    }
    bool is_exact = growth->views[BEFORE].is_exact && growth->views[AFTER].is_exact;
    viz_paragraph(section, VIZ_MUTED, "From %s to %s%s.", words[BEFORE], words[AFTER],
                  is_exact ? "" : ", as the nearest snapshots");
    moment_show_lacks(growth->views[AFTER].heap, section);
}

void diff_owners(const struct comparison *comparison, struct viz_node *document)
{
    struct side *const *sides = comparison->sides;
    struct growth growth = {.is_one_record = sides[BEFORE]->context == sides[AFTER]->context};
    for (unsigned i = 0; i < SIDES; i++)
        growth.views[i] = (struct view){
            sides[i], heap_snapshots(sides[i]->context, 0),
            .amounts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    const struct view *before = &growth.views[BEFORE], *after = &growth.views[AFTER];
    bool can_compare = choose(&growth) && !(growth.is_one_record && before->snapshot &&
                                            before->snapshot->id == after->snapshot->id);
    struct viz_node *section = viz_section(document, NULL, "Owners that grew");
    struct viz_node *list = viz_list(section, "owners", NULL);
    int64_t omitted = 0;
    if (can_compare) {
        for (unsigned i = 0; i < SIDES; i++)
            load(&growth, &growth.views[i]);
        show_moments(&growth, section);
        omitted = show_growth(&growth, comparison->limit, section, list);
    } else if (before->snapshots->len || after->snapshots->len) {
        viz_paragraph(section, VIZ_MUTED, "Unknown: there are no two heap snapshots to compare.");
    }
    limit_show_omitted(section, "owners", omitted + comparison->limit, comparison->limit);
    for (unsigned i = 0; i < SIDES; i++) {
        struct view *view = &growth.views[i];
        moment_show(sides[i]->context, can_compare ? view->snapshot : NULL,
                    i == BEFORE ? "owners_before" : "owners_after", NULL, section);
        g_clear_pointer(&view->owners, owners_free);
        heap_tree_free(view->heap);
        g_hash_table_unref(view->amounts);
        g_array_unref(view->snapshots);
    }
}
