/* Compares a late snapshot with earlier ones, so that what is merely there does not count. */
#include "finders/causes/comparison.sql.h"
#include "finders/causes/study.h"

/* The groups in one place of the tree, in each snapshot from the earliest on. */
struct tally {
    uint64_t key;
    int64_t count[MOST_AGES], bytes[MOST_AGES];
    GPtrArray *groups;
};

struct comparison {
    struct study *study;
    GHashTable *growths; /* by site */
    GHashTable *tallies; /* by key */
    GHashTable *more;    /* how many more blocks a field has of a type, from whatever site */
};

const struct heap_tree *study_tree(struct study *study, const struct heap_snapshot *snapshot)
{
    EACH_POINTER (const struct heap_tree, heap, study->trees)
        if (heap->snapshot.id == snapshot->id)
            return heap;
    struct heap_tree *heap = heap_tree_load(study->context, snapshot);
    g_ptr_array_add(study->trees, heap);
    return heap;
}

const struct gain *gain_of(const struct study *study, const struct heap_group *group)
{
    static const struct gain none;
    return g_hash_table_lookup(study->gains, group) ?: &none;
}

static uint64_t mix(uint64_t hash, uint64_t more)
{
    hash = (hash ^ more) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

static uint64_t mix_field(uint64_t hash, const struct heap_field *field)
{
    return mix(mix(mix(hash, field->root + 1), (uintptr_t)field->name), (uintptr_t)field->function);
}

uint64_t place_of(const struct heap_field *field)
{
    const struct heap_group *holder = field->holder;
    return mix_field(holder ? mix(place_of(holder->field), (uintptr_t)holder->type) : 0, field);
}

static void *kind_of(const struct heap_group *group)
{
    return GSIZE_TO_POINTER(mix(place_of(group->field), (uintptr_t)group->type));
}

static void count_kinds(const struct comparison *comparison, const struct heap_snapshot *snapshot,
                        int sign)
{
    const struct heap_tree *heap = study_tree(comparison->study, snapshot);
    EACH_POINTER (const struct heap_group, group, heap->groups) {
        void *kind = kind_of(group);
        intptr_t more = (intptr_t)g_hash_table_lookup(comparison->more, kind) + sign * group->count;
        g_hash_table_insert(comparison->more, kind, GSIZE_TO_POINTER(more));
    }
}

/* One line makes both the nodes and the buckets of a table, so its stair cannot tell them apart. */
static bool multiplies(const struct comparison *comparison, const struct heap_group *group)
{
    const struct growth *growth = g_hash_table_lookup(comparison->growths, &group->site);
    bool may_be_buffer = group->is_storage || !group->type || g_str_has_suffix(group->type, "[]");
    return growth && !stair_is_swelling(growth->stair) &&
           (!may_be_buffer || (intptr_t)g_hash_table_lookup(comparison->more, kind_of(group)) > 1);
}

/* A buffer moves from site to site, so only the sites whose blocks multiply tell groups apart. */
static uint64_t key_of(const struct comparison *comparison, const struct heap_group *group)
{
    const struct heap_field *field = group->field;
    uint64_t key = mix_field(field->holder ? key_of(comparison, field->holder) : 0, field);
    key = mix(key, (uintptr_t)group->type);
    return multiplies(comparison, group) ? mix(key, (uint64_t)group->site) : key;
}

static void tally_free(void *data)
{
    struct tally *tally = data;
    g_ptr_array_unref(tally->groups);
    g_free(tally);
}

static struct tally *tally_of(const struct comparison *comparison, const struct heap_group *group)
{
    uint64_t key = key_of(comparison, group);
    struct tally *tally = g_hash_table_lookup(comparison->tallies, &key);
    if (!tally) {
        tally = g_memdup2(&(struct tally){key, .groups = g_ptr_array_new()}, sizeof *tally);
        g_hash_table_insert(comparison->tallies, &tally->key, tally);
    }
    return tally;
}

static void count_groups(const struct comparison *comparison, const struct heap_snapshot *snapshot,
                         unsigned age)
{
    const struct heap_tree *heap = study_tree(comparison->study, snapshot);
    EACH_POINTER (struct heap_group, group, heap->groups) {
        struct tally *tally = tally_of(comparison, group);
        tally->count[age] += group->count;
        tally->bytes[age] += group->bytes;
        g_ptr_array_add(tally->groups, group);
    }
}

/* Groups in one place share its change by their size. */
static int64_t share_of(int64_t own, int64_t all, int64_t change)
{
    return all ? llround((double)own * (double)change / (double)all) : 0;
}

/* With a single snapshot, all that it has counts as gained. */
static void note_gains(const struct comparison *comparison, const struct heap_tree *heap,
                       unsigned last)
{
    EACH_POINTER (struct heap_group, group, heap->groups) {
        const struct tally *tally = tally_of(comparison, group);
        const int64_t *count = tally->count, *bytes = tally->bytes;
        struct gain gain = {.growth = g_hash_table_lookup(comparison->growths, &group->site),
                            .step_count = last,
                            .early_count = last ? count[0] : 0,
                            .early_bytes = last ? bytes[0] : 0,
                            .multiplies = multiplies(comparison, group),
                            .alike = tally->groups};
        gain.count = share_of(group->count, count[last], count[last] - gain.early_count);
        gain.bytes = share_of(group->bytes, bytes[last], bytes[last] - gain.early_bytes);
        for (unsigned i = 0; i < last; i++)
            gain.steps[i] = share_of(group->bytes, bytes[last], bytes[i + 1] - bytes[i]);
        g_hash_table_insert(comparison->study->gains, group, g_memdup2(&gain, sizeof gain));
    }
}

/* A snapshot, with the bytes that a stair's sites have in it. */
struct level {
    const struct heap_snapshot *snapshot;
    int64_t bytes;
};

static GArray *levels_of(const struct study *study, const struct stair *stair)
{
    g_autoptr(GString) sites = g_string_new("[-1");
    EACH_POINTER (const struct stair_source, source, stair->sources)
        g_string_append_printf(sites, ",%" G_GINT64_FORMAT, source->id);
    g_string_append_c(sites, ']');
    GArray *levels = g_array_new(FALSE, FALSE, sizeof(struct level));
    EACH (const struct heap_snapshot, snapshot, study->snapshots) {
        const struct site_bytes_row *row =
            sql_site_bytes(study->context->record, snapshot->id, sites->str);
        struct level level = {snapshot, row ? row->bytes : 0};
        g_array_append_val(levels, level);
    }
    return levels;
}

/* At its own marks the program is in the same state, so these compare best. */
static bool choose_marks(const GArray *levels, const struct stair *stair, GPtrArray *ages)
{
    EACH (struct level, level, levels) {
        const struct heap_snapshot *snapshot = level->snapshot;
        if (!stair->timeline->has_marks || snapshot->moment != MOMENT_MARK ||
            !g_str_equal(snapshot->mark ?: "", stair->timeline->name ?: ""))
            continue;
        if (snapshot->number < stair_began(stair))
            g_ptr_array_set_size(ages, 0);
        g_ptr_array_add(ages, level);
    }
    if (ages->len < 2)
        return false;
    const struct level *first = ages->pdata[0], *last = ages->pdata[ages->len - 1];
    return last->snapshot->number > stair_began(stair) && last->bytes > first->bytes;
}

/* Ends with the highest level. The very first may be from before the program had set itself up. */
static void choose_by_size(const GArray *levels, GPtrArray *ages)
{
    struct level *highest = NULL;
    EACH (struct level, level, levels)
        if (level->bytes > (highest ? highest->bytes : 0))
            highest = level;
    g_ptr_array_set_size(ages, 0);
    for (unsigned i = 0; highest && &g_array_index(levels, struct level, i) != highest; i++) {
        struct level *level = &g_array_index(levels, struct level, i);
        const struct level *before = ages->len ? ages->pdata[ages->len - 1] : NULL;
        if (level->bytes * 4 <= highest->bytes)
            g_ptr_array_set_size(ages, 0);
        if (level->bytes * 10 <= highest->bytes * 9 &&
            (!ages->len || !before || level->bytes > before->bytes))
            g_ptr_array_add(ages, level);
    }
    if (highest)
        g_ptr_array_add(ages, highest);
}

static const struct heap_snapshot *snapshot_at(const GPtrArray *ages, unsigned age)
{
    return ((const struct level *)ages->pdata[age])->snapshot;
}

const struct heap_tree *study_compare(struct study *study, const struct growth *growth)
{
    g_autoptr(GArray) levels = levels_of(study, growth->stair);
    g_autoptr(GPtrArray) ages = g_ptr_array_new();
    if (!choose_marks(levels, growth->stair, ages))
        choose_by_size(levels, ages);
    if (ages->len > MOST_AGES)
        g_ptr_array_remove_range(ages, 1, ages->len - MOST_AGES);
    if (!ages->len || !snapshot_at(ages, ages->len - 1)->has_types)
        return NULL;
    unsigned last = ages->len - 1;
    const struct heap_tree *heap = study_tree(study, snapshot_at(ages, last));
    if (!heap->groups->len || g_hash_table_contains(study->gains, heap->groups->pdata[0]))
        return NULL;

    g_autoptr(GHashTable) growths = g_hash_table_new(g_int64_hash, g_int64_equal);
    EACH_POINTER (struct growth, other, study->growths)
        if (!other->is_explained)
            EACH_POINTER (struct stair_source, source, other->stair->sources)
                g_hash_table_insert(growths, &source->id, other);
    g_autoptr(GHashTable) more = g_hash_table_new(NULL, NULL);
    struct comparison comparison = {
        study, growths, g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, tally_free), more};
    count_kinds(&comparison, &heap->snapshot, 1);
    if (last)
        count_kinds(&comparison, snapshot_at(ages, 0), -1);
    g_ptr_array_add(study->tallies, comparison.tallies);
    for (unsigned age = 0; age <= last; age++)
        count_groups(&comparison, snapshot_at(ages, age), age);
    note_gains(&comparison, heap, last);
    return heap;
}
