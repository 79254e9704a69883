/* Merges the paths to some groups, adds their further owners, and shows them. */
#include "analyses/owners/keepers.h"

#include "core/arrays.h"
#include "core/site.h"

/* Each group of a large subject may have many owners above it. */
enum { MOST_SHARED_PATHS = 20000, MOST_ONLOOKERS = 5 };

struct search {
    const struct heap_tree *heap;
    GPtrArray *keepers;
    GHashTable *known;
    GHashTable *is_meant;
    GHashTable *taken; /* for each field, how much of what it retains has been counted */
    unsigned shared_paths;
};

static void keeper_free(void *data)
{
    struct keeper *keeper = data;
    g_array_unref(keeper->path);
    g_ptr_array_unref(keeper->groups);
    g_ptr_array_unref(keeper->onlookers);
    g_free(keeper);
}

/* Takes the path. */
static struct keeper *keeper_for(struct search *search, GPtrArray *among, GArray *path,
                                 bool is_expired)
{
    const char *words = heap_path_words(search->heap, path);
    g_autoptr(GString) key = g_string_new(NULL);
    g_string_printf(key, "%p %p %d", (void *)among, (void *)words, is_expired);
    EACH (const struct heap_step, step, path)
        g_string_append_printf(key, " %p", (void *)step->type);
    struct keeper *keeper = g_hash_table_lookup(search->known, key->str);
    if (keeper) {
        g_array_unref(path);
        return keeper;
    }
    keeper = g_new(struct keeper, 1);
    *keeper = (struct keeper){path, words, g_ptr_array_new(), .is_expired = is_expired,
                              .onlookers = g_ptr_array_new_with_free_func(keeper_free)};
    g_hash_table_insert(search->known, g_strdup(key->str), keeper);
    g_ptr_array_add(among, keeper);
    return keeper;
}

static const struct viz_frame *filled_at(const struct heap_field *field)
{
    const struct heap_group *filler = heap_filler(field);
    return filler ? site_of(filler->stack) : NULL;
}

/* A container's node and the object in it have one path, and the node's size has the object's. */
static bool is_counted_above(const struct search *search, const struct heap_group *group)
{
    const struct heap_field *field = group->field;
    return field->holder && field->name && !*field->name && field->grip != GRIP_WEAK &&
           g_hash_table_contains(search->is_meant, field->holder);
}

static struct keeper *add_own_path(struct search *search, const struct heap_group *group)
{
    const struct heap_field *field = group->field;
    struct keeper *keeper =
        keeper_for(search, search->keepers, heap_path(search->heap, field), heap_is_expired(field));
    g_ptr_array_add(keeper->groups, (void *)group);
    if (group->site && heap_is_lambda(group))
        keeper->filled_at = site_of(group->stack);
    keeper->filled_at = keeper->filled_at ?: filled_at(field);
    if (is_counted_above(search, group))
        return keeper;
    int64_t taken = (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(search->taken, field));
    int64_t freed = MIN(group->retained_bytes, field->retained_bytes - taken);
    g_hash_table_insert(search->taken, (void *)field, GSIZE_TO_POINTER(taken + freed));
    keeper->bytes += freed;
    keeper->held_bytes += MAX(group->total_bytes, group->retained_bytes);
    return keeper;
}

/* A pointer back from below, as to a parent, keeps nothing that the way down does not. */
static bool leads_back(const struct heap_share *share)
{
    const struct heap_group *above = share->field->holder;
    while (above && above != share->held)
        above = above->field->holder;
    return above;
}

static void add_share(struct search *search, struct keeper *own, const struct heap_group *group,
                      const struct heap_share *share)
{
    const struct heap_field *field = share->field;
    bool owns = share->owns && field->grip != GRIP_WEAK;
    if ((owns ? leads_back(share) : share->held != group) ||
        (field->holder && heap_is_expired(field->holder->field)) ||
        search->shared_paths++ >= MOST_SHARED_PATHS)
        return;
    struct keeper *keeper =
        keeper_for(search, owns ? search->keepers : own->onlookers,
                   heap_path_by_share(search->heap, share, group->field), field->grip == GRIP_WEAK);
    if (keeper == own || (owns && keeper->groups->len && !keeper->pointers)) {
        own->is_shared |= keeper != own;
        keeper->is_shared |= keeper != own;
        return;
    }
    own->is_shared |= keeper->is_shared = owns;
    keeper->pointers += share->count;
    keeper->filled_at = keeper->filled_at ?: filled_at(field);
    if (keeper->groups->len && keeper->groups->pdata[keeper->groups->len - 1] == group)
        return;
    g_ptr_array_add(keeper->groups, (void *)group);
    int64_t part = share->held->count ? MIN(share->count, share->held->count) : 1;
    keeper->held_bytes +=
        (int64_t)((double)group->total_bytes * (double)part / (double)MAX(share->held->count, 1));
    keeper->content.count += share->held == group ? part : group->count;
}

static int most_bytes_first(const void *left, const void *right)
{
    const struct keeper *a = *(struct keeper *const *)left, *b = *(struct keeper *const *)right;
    return ORDER(a->is_expired, b->is_expired) ?: ORDER(b->bytes, a->bytes)
           ?: ORDER(b->held_bytes, a->held_bytes);
}

GPtrArray *keepers_of(const struct heap_tree *heap, const GPtrArray *groups)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) is_meant = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    struct search search = {heap, g_ptr_array_new_with_free_func(keeper_free), known, is_meant,
                            .taken = taken};
    EACH_POINTER (struct heap_group, group, groups)
        g_hash_table_add(is_meant, group);
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    EACH_POINTER (const struct heap_group, group, groups)
        g_ptr_array_add(own, add_own_path(&search, group));
    for (unsigned i = 0; i < groups->len; i++) {
        const struct heap_group *group = groups->pdata[i];
        for (const struct heap_group *above = group; above && !heap_is_expired(group->field);
             above = above->field->holder)
            for (const struct heap_share *share = above->shares; share; share = share->next)
                add_share(&search, own->pdata[i], group, share);
    }
    EACH_POINTER (struct keeper, keeper, search.keepers) {
        int64_t reached = keeper->content.count;
        keeper->content = contents_main(keeper->groups);
        if (keeper->pointers)
            keeper->content.count = MIN(keeper->content.count, reached);
    }
    g_ptr_array_sort(search.keepers, most_bytes_first);
    return search.keepers;
}

struct viz_node *keeper_show_entry(const GArray *path, const struct content *content, int64_t bytes,
                                   int64_t held_bytes, struct viz_node *list)
{
    struct viz_node *entry = viz_section(list, NULL, NULL);
    heap_path_show(path, entry, "path");
    viz_field(entry, "type", NULL, viz_text(content->type));
    viz_field(entry, "count", NULL, viz_count(content->count));
    viz_field(entry, "bytes", NULL, viz_bytes(bytes));
    viz_field(entry, "held_bytes", NULL, viz_bytes(held_bytes));
    viz_field(entry, "root", NULL,
              viz_text(root_kind_words[g_array_index(path, struct heap_step, 0).first->root]));
    viz_field(entry, "site", NULL, viz_frame(content->site));
    return entry;
}

/* The path round the cycle from which the keeper hangs; empty if there is none. */
static GArray *cycle_of(const struct heap_tree *heap, const struct keeper *keeper)
{
    const struct heap_step *last =
        &g_array_index(keeper->path, struct heap_step, keeper->path->len > 1);
    return heap_path_round_cycle(heap, last->holder ?: keeper->groups->pdata[0]);
}

static void show_facts(const struct heap_tree *heap, const struct keeper *keeper, bool is_certain,
                       struct viz_node *list)
{
    struct viz_node *entry =
        keeper_show_entry(keeper->path, &keeper->content, keeper->bytes, keeper->held_bytes, list);
    viz_field(entry, "filled_site", NULL, viz_frame(keeper->filled_at));
    viz_field(entry, "shared", NULL, viz_flag(keeper->is_shared));
    viz_field(entry, "certain", NULL, viz_flag(is_certain));
    g_autoptr(GArray) cycle = cycle_of(heap, keeper);
    heap_path_show(cycle, entry, "cycle");
    struct viz_node *onlookers = viz_list(entry, "onlookers", NULL);
    EACH_POINTER (const struct keeper, onlooker, keeper->onlookers) {
        struct viz_node *item = viz_section(onlookers, NULL, NULL);
        heap_path_show(onlooker->path, item, "path");
        viz_field(item, "count", NULL, viz_count(onlooker->pointers));
        viz_field(item, "weak", NULL, viz_flag(onlooker->is_expired));
    }
}

static void show_lines(const struct keeper *keeper, struct viz_node *item)
{
    enum { MOST_LINES = 3 };
    g_autoptr(GArray) contents = contents_of(keeper->groups);
    unsigned lines = 0;
    EACH (const struct content, content, contents)
        if (content->site && content->type == keeper->content.type && lines++ < MOST_LINES)
            viz_tree(item, VIZ_MUTED, content->site, "made");
    if (lines > MOST_LINES)
        viz_tree(item, VIZ_MUTED, NULL, "and at %s", VIZ_COUNTED(lines - MOST_LINES, "more lines"));
    if (keeper->filled_at && keeper->filled_at != keeper->content.site && !keeper->is_expired)
        viz_tree(item, VIZ_PLAIN, keeper->filled_at, "holder filled");
}

static void show_item(const struct heap_tree *heap, const struct keeper *keeper,
                      struct viz_node *list)
{
    g_autofree char *what = content_words(&keeper->content);
    g_autoptr(GString) size = g_string_new(VIZ_WORDS(viz_bytes(keeper->held_bytes)));
    if (keeper->bytes < keeper->held_bytes && !keeper->is_expired)
        g_string_append_printf(size, ", shared: letting go here frees %s",
                               keeper->bytes ? VIZ_WORDS(viz_bytes(keeper->bytes)) : "nothing");
    struct viz_node *item =
        viz_tree(list, keeper->is_expired ? VIZ_MUTED : VIZ_CAUTION, NULL, "%s, %s%s", what,
                 size->str, keeper->is_expired ? ", with no owner left" : "");
    if (keeper->is_expired)
        viz_tree(item, VIZ_MUTED, NULL, "weak pointers keep only the memory: %s", keeper->words);
    else if (keeper->path->len == 1 &&
             g_array_index(keeper->path, struct heap_step, 0).first->root == ROOT_LOST)
        viz_tree(item, VIZ_PLAIN, NULL, "lost: nothing points at it");
    else
        viz_tree(item, VIZ_PLAIN, NULL, "%sheld by: %s", keeper->pointers ? "also " : "",
                 keeper->words);
    g_autoptr(GArray) cycle = cycle_of(heap, keeper);
    if (cycle->len)
        viz_tree(item, VIZ_GUILTY, NULL, "the cycle: %s", heap_path_words(heap, cycle));
    show_lines(keeper, item);
    for (unsigned i = 0; i < MIN(keeper->onlookers->len, MOST_ONLOOKERS); i++) {
        const struct keeper *onlooker = keeper->onlookers->pdata[i];
        viz_tree(item, VIZ_MUTED, NULL, "not owned by %s: %s",
                 VIZ_COUNTED(onlooker->pointers,
                             onlooker->is_expired ? "weak pointers" : "raw pointers"),
                 onlooker->words);
    }
    if (keeper->onlookers->len > MOST_ONLOOKERS)
        viz_tree(item, VIZ_MUTED, NULL, "and by %s",
                 VIZ_COUNTED(keeper->onlookers->len - MOST_ONLOOKERS, "more onlookers"));
}

void keepers_show(const struct heap_tree *heap, const GPtrArray *keepers, unsigned limit,
                  enum keepers_of_what what, struct viz_node *parent, struct viz_node *owners,
                  struct viz_node *expired)
{
    static const char *const headings[] = {[OF_THE_SUBJECT] = "Who keeps it alive",
                                           [OF_ITS_BLOCKS] = "On the heap",
                                           [OF_LIKE_BLOCKS] = "On the heap, it is one of these"};
    struct viz_node *list = viz_list(parent, NULL, headings[what]);
    for (unsigned i = 0; i < MIN(keepers->len, limit); i++) {
        const struct keeper *keeper = keepers->pdata[i];
        show_item(heap, keeper, list);
        show_facts(heap, keeper, what != OF_LIKE_BLOCKS, keeper->is_expired ? expired : owners);
    }
}
