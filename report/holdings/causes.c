/* Groups the roots by their lines, and follows what each group pins. */
#include "holdings/causes.h"

#include "holdings/lines.h"

/* Causes may pin the same things. Once that has cost a pass over the graph, the first has them. */
enum { LEAST_BUDGET = 1000000 };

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

struct pinning {
    const struct holdings *holdings;
    const bool *is_kept;
    uint32_t *object_stamps, *source_stamps; /* 1 + the latest cause that met each */
    uint32_t *pinned_at;                     /* for each source, its place in that cause's list */
    uint32_t stamp;
    int64_t budget;
};

static void note_hold(struct pinning *pinning, struct cause *cause, uint32_t source, uint32_t place)
{
    if (source != NO_INDEX && pinning->source_stamps[source] != pinning->stamp) {
        pinning->source_stamps[source] = pinning->stamp;
        g_hash_table_add(cause->sources, GUINT_TO_POINTER(source));
    }
    if (place)
        g_hash_table_add(cause->places, GUINT_TO_POINTER(place));
}

static void note_object(struct pinning *pinning, struct cause *cause, uint32_t index,
                        bool is_direct)
{
    const struct tracked *object = object_at(pinning->holdings, index);
    /* One that was destroyed by force had been kept until then. */
    if (!object->is_alive && !is_direct)
        return;
    if (pinning->source_stamps[object->source] != pinning->stamp) {
        pinning->source_stamps[object->source] = pinning->stamp;
        pinning->pinned_at[object->source] = cause->pinned->len;
        struct pinned first = {object->source, index, .is_direct = is_direct};
        g_array_append_val(cause->pinned, first);
    }
    struct pinned *pinned =
        &g_array_index(cause->pinned, struct pinned, pinning->pinned_at[object->source]);
    pinned->count++;
    pinned->bytes += MIN(object->bytes, INT64_MAX / 2 - cause->bytes);
    cause->bytes += MIN(object->bytes, INT64_MAX / 2 - cause->bytes);
}

static int largest_first(const void *left, const void *right)
{
    const struct pinned *a = left, *b = right;
    return ORDER(b->bytes, a->bytes) ?: ORDER(b->count, a->count);
}

static void follow_pins(struct pinning *pinning, struct cause *cause)
{
    const struct holdings *holdings = pinning->holdings;
    uint32_t *stamps = pinning->object_stamps;
    pinning->stamp++;
    for (unsigned i = 0; i < cause->holds->len; i++) {
        const struct hold *hold = hold_at(holdings, g_array_index(cause->holds, uint32_t, i));
        note_hold(pinning, cause, hold->source, hold->place);
    }
    g_autoptr(GArray) queue = g_array_copy(cause->objects);
    for (unsigned i = 0; i < queue->len; i++)
        stamps[g_array_index(queue, uint32_t, i)] = pinning->stamp;
    for (unsigned next = 0; next < queue->len; next++) {
        uint32_t holder = g_array_index(queue, uint32_t, next);
        note_object(pinning, cause, holder, next < cause->objects->len);
        for (uint32_t i = holdings->first_held[holder];
             i < holdings->first_held[holder + 1] && !pinning->is_kept[holder]; i++) {
            const struct held *hold = &holdings->held[i];
            note_hold(pinning, cause, hold->source, hold->place);
            pinning->budget--;
            if (stamps[hold->object] == pinning->stamp || pinning->is_kept[hold->object] ||
                (stamps[hold->object] && pinning->budget < 0))
                continue;
            stamps[hold->object] = pinning->stamp;
            g_array_append_val(queue, hold->object);
        }
    }
    g_array_sort(cause->pinned, largest_first);
}

static void follow_all_pins(const struct holdings *holdings, const GPtrArray *all,
                            const bool *is_kept)
{
    g_autofree uint32_t *object_stamps = g_new0(uint32_t, holdings->objects->len);
    g_autofree uint32_t *source_stamps = g_new0(uint32_t, holdings->sources->len);
    g_autofree uint32_t *pinned_at = g_new(uint32_t, holdings->sources->len);
    struct pinning pinning = {
        holdings,      is_kept,   object_stamps,
        source_stamps, pinned_at, .budget = LEAST_BUDGET + (int64_t)holdings->holds->len};
    for (unsigned i = 0; i < all->len; i++)
        follow_pins(&pinning, all->pdata[i]);
}

const struct causes *causes_of(struct holdings *holdings)
{
    if (holdings->causes)
        return holdings->causes;
    struct causes *causes = holdings->causes = g_new(struct causes, 1);
    *causes = (struct causes){g_ptr_array_new_with_free_func(free_cause),
                              g_new0(uint8_t, holdings->holds->len)};
    g_autofree bool *is_kept = g_new0(bool, holdings->objects->len);
    g_autoptr(GArray) roots = roots_find(holdings, is_kept);
    if (roots->len == 0)
        return causes;
    g_autofree int64_t *harm = lines_choose(holdings, roots);
    g_autoptr(GHashTable) known = g_hash_table_new(hash_cause, is_same_cause);
    for (unsigned i = 0; i < roots->len; i++) {
        const struct root *root = &g_array_index(roots, struct root, i);
        add_root(holdings, cause_of(holdings, known, causes->all, root), root, harm);
        const struct tracked *object = object_at(holdings, root->object);
        if (root->hold != NO_INDEX)
            causes->is_guilty[root->hold] = true;
        for (uint32_t k = object->first_hold; root->kind == KIND_REF_CYCLE && k < object->end_hold;
             k++)
            causes->is_guilty[k] = hold_at(holdings, k)->source == root->source;
    }
    follow_all_pins(holdings, causes->all, is_kept);
    lines_describe(holdings, causes->all);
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
