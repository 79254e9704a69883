/* Groups the roots by their kinds and lines. */
#include "analyses/holdings/causes.h"

#include "analyses/holdings/lines.h"
#include "analyses/holdings/pins.h"

static guint hash_cause(const void *key)
{
    const struct cause *cause = key;
    return (g_direct_hash(cause->line) * 31 + cause->process) * 31 + cause->kind;
}

static gboolean is_same_cause(const void *left, const void *right)
{
    const struct cause *a = left, *b = right;
    return a->kind == b->kind && a->process == b->process && a->line == b->line &&
           a->foreign_type == b->foreign_type && a->counts_objects == b->counts_objects;
}

static void free_cause(void *data)
{
    struct cause *cause = data;
    g_array_unref(cause->holds);
    g_array_unref(cause->objects);
    g_array_unref(cause->pinned);
    g_hash_table_unref(cause->sources);
    g_hash_table_unref(cause->places);
    g_free(cause);
}

static struct cause *cause_of(const struct holdings *holdings, GHashTable *known, GPtrArray *all,
                              const struct root *root)
{
    const struct source *source = source_at(holdings, root->source);
    bool is_foreign = !source->line || frame_owner(source->line) >= OWNER_WRAPPER;
    struct cause key = {root->kind,
                        VIZ_SEVERITY_NOTE,
                        .process = source->process,
                        .line = source->line,
                        .foreign_type = is_foreign ? source->type : NULL,
                        .counts_objects = root->hold == NO_INDEX,
                        .example = *root};
    struct cause *cause = g_hash_table_lookup(known, &key);
    if (cause)
        return cause;
    cause = g_memdup2(&key, sizeof key);
    cause->holds = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    cause->objects = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    cause->pinned = g_array_new(FALSE, FALSE, sizeof(struct pinned));
    cause->sources = g_hash_table_new(NULL, NULL);
    cause->places = g_hash_table_new(NULL, NULL);
    g_hash_table_add(known, cause);
    g_ptr_array_add(all, cause);
    return cause;
}

static void add_root(const struct holdings *holdings, struct cause *cause, const struct root *root,
                     const int64_t *harm)
{
    if (harm[root->source] > harm[cause->example.source])
        cause->example = *root;
    cause->severity = MIN(cause->severity, root->severity);
    cause->confidence = MAX(source_at(holdings, cause->example.source)->confidence,
                            cause->example.is_presumed ? CONFIDENCE_INFERRED : CONFIDENCE_EXACT);
    cause->piles_up |= root->piles_up;
    cause->count += root_amount(holdings, root);
    if (root->hold != NO_INDEX)
        g_array_append_val(cause->holds, root->hold);
    GArray *objects = cause->objects;
    if (!objects->len || g_array_index(objects, uint32_t, objects->len - 1) != root->object)
        g_array_append_val(objects, root->object);
}

static void mark_guilty(const struct holdings *holdings, const struct root *root, bool *is_guilty)
{
    if (root->hold != NO_INDEX)
        is_guilty[root->hold] = true;
    if (root->kind != KIND_REF_CYCLE)
        return;
    const struct tracked *object = object_at(holdings, root->object);
    for (uint32_t i = object->first_hold; i < object->end_hold; i++)
        is_guilty[i] |= hold_at(holdings, i)->source == root->source;
}

const struct causes *causes_of(struct holdings *holdings)
{
    if (holdings->causes)
        return holdings->causes;
    struct causes *causes = holdings->causes = g_new(struct causes, 1);
    *causes = (struct causes){g_ptr_array_new_with_free_func(free_cause),
                              g_new0(bool, holdings->holds->len)};
    g_autofree bool *is_kept = g_new0(bool, holdings->objects->len);
    g_autoptr(GArray) roots = roots_find(holdings, is_kept);
    if (roots->len == 0)
        return causes;
    g_autofree int64_t *harm = lines_choose(holdings, roots);
    g_autoptr(GHashTable) known = g_hash_table_new(hash_cause, is_same_cause);
    EACH (const struct root, root, roots) {
        add_root(holdings, cause_of(holdings, known, causes->all, root), root, harm);
        mark_guilty(holdings, root, causes->is_guilty);
    }
    pins_follow(holdings, causes->all, is_kept);
    lines_measure(holdings, causes->all);
    return causes;
}

void causes_free(struct causes *causes)
{
    if (!causes)
        return;
    g_ptr_array_unref(causes->all);
    g_free(causes->is_guilty);
    g_free(causes);
}
