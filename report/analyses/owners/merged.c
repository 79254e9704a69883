/* Joins the fields whose paths read the same. */
#include "analyses/owners/merged.h"

#include "core/arrays.h"

#include <string.h>

static struct owner *owner_new(struct owner *parent, const struct heap_field *field,
                               const char *words)
{
    struct owner *owner = g_new(struct owner, 1);
    *owner =
        (struct owner){parent, g_ptr_array_new(), field,
                       words,  g_ptr_array_new(), .is_expired = field && heap_is_expired(field)};
    if (parent)
        g_ptr_array_add(parent->children, owner);
    return owner;
}

static void owner_free(void *data)
{
    struct owner *owner = data;
    g_ptr_array_unref(owner->children);
    g_ptr_array_unref(owner->groups);
    g_free(owner);
}

static struct owner *owner_for(struct owners *owners, GHashTable *known, struct owner *parent,
                               const struct heap_field *field)
{
    g_autoptr(GArray) path = heap_path(owners->heap, field);
    const char *words = heap_path_words(owners->heap, path);
    bool is_expired = heap_is_expired(field);
    if (words == parent->words && is_expired == parent->is_expired)
        return parent;
    /* Two classes may have members of one name. */
    const char *type = g_array_index(path, struct heap_step, path->len - 1).type;
    g_autofree char *key =
        g_strdup_printf("%p %p %p %d", (void *)parent, (void *)words, (void *)type, is_expired);
    struct owner *owner = g_hash_table_lookup(known, key);
    if (!owner) {
        g_ptr_array_add(owners->all, owner = owner_new(parent, field, words));
        g_hash_table_insert(known, g_steal_pointer(&key), owner);
    }
    owner->bytes += field->retained_bytes;
    owner->total_bytes += MAX(field->total_bytes, field->retained_bytes);
    owner->weight = owner->total_bytes;
    return owner;
}

static void add_fields(struct owners *owners, GHashTable *known, struct owner *parent,
                       const struct heap_field *first)
{
    for (const struct heap_field *field = first; field; field = field->next) {
        struct owner *owner = owner_for(owners, known, parent, field);
        g_hash_table_insert(owners->by_field, (void *)field, owner);
        for (const struct heap_group *group = field->groups; group; group = group->next) {
            g_ptr_array_add(owner->groups, (void *)group);
            add_fields(owners, known, owner, group->fields);
        }
    }
}

static int most_freed_first(const void *left, const void *right)
{
    const struct owner *a = *(struct owner *const *)left, *b = *(struct owner *const *)right;
    return ORDER(b->bytes, a->bytes) ?: ORDER(b->total_bytes, a->total_bytes);
}

struct owners *owners_merge(const struct heap_tree *heap)
{
    struct owners *owners = g_new(struct owners, 1);
    *owners =
        (struct owners){heap, owner_new(NULL, NULL, NULL),
                        g_ptr_array_new_with_free_func(owner_free), g_hash_table_new(NULL, NULL)};
    owners->top->bytes = owners->top->total_bytes = heap->snapshot.bytes;
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    add_fields(owners, known, owners->top, heap->roots);
    g_ptr_array_sort(owners->top->children, most_freed_first);
    EACH_POINTER (struct owner, owner, owners->all)
        g_ptr_array_sort(owner->children, most_freed_first);
    return owners;
}

void owners_free(struct owners *owners)
{
    owner_free(owners->top);
    g_ptr_array_unref(owners->all);
    g_hash_table_unref(owners->by_field);
    g_free(owners);
}

struct owner *owners_find(const struct owners *owners, const struct heap_field *field)
{
    return g_hash_table_lookup(owners->by_field, field);
}

static int heaviest_first(const void *left, const void *right)
{
    return ORDER((*(struct owner *const *)right)->weight, (*(struct owner *const *)left)->weight);
}

int64_t owners_choose(struct owners *owners, unsigned limit)
{
    /* A parent weighs no less than its child, and the sort is stable, so it comes first. */
    for (unsigned i = owners->all->len; i-- > 0;) {
        const struct owner *owner = owners->all->pdata[i];
        owner->parent->weight = MAX(owner->parent->weight, owner->weight);
    }
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    EACH_POINTER (struct owner, owner, owners->all)
        if (owner->weight > 0)
            g_ptr_array_add(order, owner);
    g_ptr_array_sort(order, heaviest_first);
    for (unsigned i = 0; i < order->len; i++)
        ((struct owner *)order->pdata[i])->is_chosen = i < limit;
    return order->len - MIN(order->len, limit);
}

const char *owner_label(const struct owners *owners, const struct owner *owner,
                        const struct owner *above)
{
    if (!above->field)
        return owner->words;
    g_autoptr(GArray) path = heap_path(owners->heap, owner->field);
    g_autoptr(GArray) before = heap_path(owners->heap, above->field);
    /* A member of a container's elements lengthens the container's step. */
    unsigned from = MIN(before->len, path->len) - 1;
    if (from + 1 < path->len && g_array_index(path, struct heap_step, from).field ==
                                    g_array_index(before, struct heap_step, from).field)
        from++;
    const char *words = heap_path_words_from(owners->heap, path, from);
    const struct heap_step *step = &g_array_index(path, struct heap_step, from);
    if (step->field && step->type && g_str_has_prefix(words, step->type) &&
        g_str_has_prefix(words + strlen(step->type), " > ") &&
        contents_main(owners_find(owners, step->holder->field)->groups).type == step->type)
        return words + strlen(step->type) + strlen(" > "); /* the holder's own row has its type */
    if (step->field || !from)
        return words;
    g_autofree char *unnamed = g_strconcat("through ", words, NULL);
    return context_text(owners->heap->context, unnamed);
}

const struct owner *owner_past_variable(const struct owner *owner)
{
    const struct owner *only = NULL;
    EACH_POINTER (const struct heap_group, group, owner->groups)
        if (group->count)
            return owner;
    EACH_POINTER (const struct owner, child, owner->children) {
        if (child->weight > 0 && (only || !child->is_chosen))
            return owner;
        only = child->weight > 0 ? child : only;
    }
    return only ?: owner;
}
