/* Says what a cause keeps, in the user's types, and by which paths. */
#include "analyses/owners/path.h"
#include "finders/causes/study.h"

#include <string.h>

enum {
    MOST_PATHS = 6,
    LARGEST_LINK = 4 * sizeof(void *), /* two neighbours, a key and the item */
};

static bool is_object(const struct heap_group *group)
{
    return group->type && !group->is_storage && !heap_is_lambda(group) &&
           !g_str_has_suffix(group->type, "[]") && !heap_is_expired(group->field);
}

/* A small structure that points to its like is a node of a hand-written container. */
static bool is_link(const struct heap_group *group)
{
    bool is_chained = group->field->holder && group->field->holder->type == group->type;
    for (const struct heap_field *field = group->fields; field; field = field->next)
        is_chained |= field->groups && field->groups->type == group->type;
    return is_chained && group->bytes <= group->count * LARGEST_LINK;
}

/* Of a map's pair, the value's. */
static const char *element_type(struct context *context, const char *type)
{
    if (!type || !g_str_has_prefix(type, "std::pair<") || !g_str_has_suffix(type, ">"))
        return type;
    int depth = 0;
    for (const char *at = type; *at; at++) {
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        if (*at == ',' && depth == 1) {
            g_autofree char *value = g_strndup(at + 1, strlen(at + 1) - 1);
            return context_text(context, g_strstrip(value));
        }
    }
    return type;
}

static bool is_users_value(const char *type)
{
    return type && !g_str_has_prefix(type, "std::") && !g_str_has_suffix(type, "*") &&
           !strstr(type, "_ptr<") && !strstr(type, "Ptr<") && !strstr(type, "Ref<");
}

static const struct heap_group *heaviest_below(const struct study *study,
                                               const struct heap_group *group)
{
    const struct heap_group *best = NULL;
    for (const struct heap_field *field = group->fields; field; field = field->next)
        for (const struct heap_group *held = field->groups; held; held = held->next)
            if ((gain_of(study, held)->count > 0 || is_inline_lambda(held)) &&
                field->grip != GRIP_WEAK && (!held->type || held->type != group->type) &&
                (!best || held->total_bytes > best->total_bytes))
                best = held;
    return best;
}

/* Nodes, links and lambdas only serve to hold, so the object is the first thing below them. */
static const struct heap_group *object_below(const struct study *study,
                                             const struct heap_group *entry)
{
    const struct heap_group *link = NULL, *value = NULL;
    for (const struct heap_group *group = entry; group; group = heaviest_below(study, group)) {
        if (is_object(group) && (link || !is_link(group)))
            return value ?: group;
        if (is_object(group))
            link = group;
        if (heap_is_lambda(group))
            value = NULL;
        if (group == entry && group->is_storage &&
            is_users_value(element_type(study->context, group->type)))
            value = group;
    }
    return link;
}

/* The tree has an object with several owners under only one of them. */
static const struct heap_share *shared_object(const struct study *study, const struct cause *cause)
{
    const struct heap_share *best = NULL;
    EACH_POINTER (const struct heap_share, share, cause->heap->shares)
        if (share->owns && is_object(share->held) && cause_of(study, share->held) &&
            cause_of(study, share->field->holder) == cause && (!best || share->count > best->count))
            best = share;
    return best;
}

void cause_name_kept(const struct study *study, struct cause *cause)
{
    const struct heap_group *object = cause->entry ? object_below(study, cause->entry) : NULL;
    const struct heap_share *share = object ? NULL : shared_object(study, cause);
    cause->kept = object ?: share ? share->held : cause->entry ?: cause->groups->pdata[0];
    cause->owner = share ? share->field : cause->kept->field;
    cause->has_own_objects = object && !object->is_storage && !is_link(object);
    cause->is_counted = cause->entry && !g_str_has_suffix(cause->kept->type ?: "", "[]");
    /* The text of a string in a vector: what piles up is the vector's elements. */
    const struct heap_group *holder = cause->owner->holder;
    if (!object && !share && holder && holder->is_storage &&
        (cause->owner->grip == GRIP_WEAK ||
         (cause->entry && cause->kept->is_storage && gain_of(study, holder)->bytes > 0))) {
        cause->kept = holder;
        cause->owner = holder->field;
        cause->is_counted = false;
    }
    const struct heap_group *kept = cause->kept;
    cause->type = kept->is_storage ? element_type(study->context, kept->type) : kept->type;
    while (kept->type && cause->owner->holder && cause->owner->holder->type == kept->type &&
           cause->owner->holder->site)
        cause->owner = cause->owner->holder->field;
}

static void show_further(const struct heap_tree *heap, const GArray *path, const char *label,
                         struct viz_node *list)
{
    struct viz_node *entry = viz_section(list, NULL, NULL);
    viz_field(entry, NULL, label, viz_text(heap_path_words(heap, path)));
    heap_path_show(path, entry, "path");
}

static void show_cycles(const struct cause *cause, struct viz_node *section)
{
    const struct heap_share *first = owning_cycle_of(cause->top);
    struct viz_node *others = NULL;
    for (const struct heap_share *share = first; share; share = share->next) {
        if (!is_owning_cycle(share) || (others && others->children->len == MOST_PATHS))
            continue;
        g_autoptr(GArray) path = g_array_remove_index(heap_path(cause->heap, share->field), 0);
        if (others) {
            show_further(cause->heap, path, "also through", others);
            continue;
        }
        g_autofree char *words = g_strconcat(heap_path_words(cause->heap, path), " > the same ",
                                             cause->type ?: "block", NULL);
        viz_field(section, NULL, "cycle", viz_text(words));
        heap_path_show(path, section, "path");
        others = viz_list(section, "other_paths", NULL);
    }
}

static void add_owner(const struct cause *cause, const struct heap_field *field, int64_t count,
                      GHashTable *seen, struct viz_node *list)
{
    enum root_kind root = heap_root_of(field)->root;
    /* A list's links and an object's own parts point back at it, and a stack word may be stale. */
    for (const struct heap_group *above = field->holder; above; above = above->field->holder)
        if (above == cause->kept ||
            (above->type && above->type == cause->kept->type && field->grip != GRIP_STRONG))
            return;
    if (root == ROOT_LOST || field->grip == GRIP_UNKNOWN || heap_is_expired(field) ||
        list->children->len == MOST_PATHS)
        return;
    g_autoptr(GArray) path = heap_path(cause->heap, field);
    g_autofree char *label = count * 2 > cause->kept->count
                                 ? g_strdup("also held by")
                                 : g_strdup_printf("%s also held by", VIZ_WORDS(viz_count(count)));
    if (g_hash_table_add(seen, (void *)heap_path_words(cause->heap, path)))
        show_further(cause->heap, path, label, list);
}

static void show_owners(const struct cause *cause, struct viz_node *section)
{
    g_autoptr(GArray) path = heap_path(cause->heap, cause->owner);
    const char *words = heap_path_words(cause->heap, path);
    viz_field(section, NULL, "held by", viz_text(words));
    heap_path_show(path, section, "path");
    struct viz_node *others = viz_list(section, "other_paths", NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_hash_table_add(seen, (void *)words);
    add_owner(cause, cause->kept->field, cause->kept->count, seen, others);
    for (const struct heap_share *share = cause->kept->shares; share; share = share->next)
        if (share->owns)
            add_owner(cause, share->field, share->count, seen, others);
}

struct viz_node *cause_show_holders(const struct cause *cause)
{
    if (!cause->owner && !owning_cycle_of(cause->top))
        return NULL;
    struct viz_node *section = viz_section(NULL, NULL, NULL);
    section->role = VIZ_HOLDERS;
    if (cause->owner)
        show_owners(cause, section);
    else
        show_cycles(cause, section);
    return section;
}
