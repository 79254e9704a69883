/* Stacks the sources of a course into charts: the largest groups and the leaks, then the rest. */
#include "analyses/views/course.h"

enum { MOST_LAYERS = 10, MOST_GUILTY_LAYERS = 4 };

/* A process that changes gets a snapshot about this often, so over a longer gap it stood still. */
enum { TICK_NS = 500000000 };

#define UNGROUPED UINT_MAX

struct grouping {
    const char *key, *label, *noun;
    enum space space;
    enum { BY_SITE, BY_TAG, BY_NAME } by;
    enum viz_type type;
    bool in_images;
};

static const struct grouping groupings[] = {
    {"heap", "Heap by site", "other sites", SPACE_HEAP, BY_SITE, VIZ_BYTES, true},
    {"resident", "Resident memory", "other parts", SPACE_RESIDENT, BY_NAME, VIZ_BYTES, true},
    {"heap_tags", "Heap by tag", "other tags", SPACE_HEAP, BY_TAG, VIZ_BYTES, false},
    {"objects", "Objects by type", "other types", SPACE_OBJECTS, BY_NAME, VIZ_BYTES, true},
    {"object_tags", "Objects by tag", "other tags", SPACE_OBJECTS, BY_TAG, VIZ_BYTES, false},
    {"object_counts", "Object count", "other types", SPACE_OBJECTS, BY_NAME, VIZ_COUNT, false},
    {"references", "References", "other types", SPACE_REFERENCES, BY_NAME, VIZ_COUNT, false},
    {"pools", "Pools", "other pools", SPACE_POOL, BY_NAME, VIZ_BYTES, false},
    {"mappings", "Mappings", "other sites", SPACE_MAPPING, BY_SITE, VIZ_BYTES, false},
    {"files", "Mapped files", "other sites", SPACE_FILE, BY_SITE, VIZ_BYTES, false},
    {"threads", "Threads to join", "other sites", SPACE_THREAD, BY_SITE, VIZ_COUNT, false},
};

struct group {
    const void *key; /* a frame or a name */
    bool is_guilty;
    int64_t now, peak;
    unsigned layer;
};

static GPtrArray *group_sources(const struct course *course, const struct grouping *grouping)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < course->sources->len; i++) {
        struct source *source = course->sources->pdata[i];
        source->group = UNGROUPED;
        if (source->space != grouping->space)
            continue;
        const void *keys[] = {source->site, source->tag, source->name};
        void *key = (void *)keys[grouping->by], *number;
        if (!g_hash_table_lookup_extended(numbers, key, NULL, &number)) {
            number = GUINT_TO_POINTER(groups->len);
            g_hash_table_insert(numbers, key, number);
            g_ptr_array_add(groups, g_memdup2(&(struct group){.key = key}, sizeof(struct group)));
        }
        source->group = GPOINTER_TO_UINT(number);
        struct group *group = groups->pdata[source->group];
        group->is_guilty |= source->leak.is_error && grouping->by != BY_TAG;
    }
    return groups;
}

static int64_t amount_of(const struct change *change, const struct grouping *grouping)
{
    return grouping->type == VIZ_BYTES ? change->bytes : change->count;
}

static void measure(const struct course *course, const struct grouping *grouping, GPtrArray *groups)
{
    for (unsigned i = 0; i < course->changes->len; i++) {
        const struct change *change = &g_array_index(course->changes, struct change, i);
        if (change->source->group == UNGROUPED)
            continue;
        struct group *group = groups->pdata[change->source->group];
        group->now += amount_of(change, grouping);
        group->peak = MAX(group->peak, group->now);
    }
}

static int largest_first(const void *a, const void *b)
{
    return ORDER((*(struct group *const *)b)->peak, (*(struct group *const *)a)->peak);
}

/* From the foot up. Leaks lie lowest, where their steps can be seen against the axis. */
static GPtrArray *choose_layers(const GPtrArray *groups, int64_t *others)
{
    g_autoptr(GPtrArray) ranked = g_ptr_array_new();
    g_ptr_array_extend(ranked, (GPtrArray *)groups, NULL, NULL);
    g_ptr_array_sort(ranked, largest_first);
    GPtrArray *layers = g_ptr_array_new();
    unsigned guilty = 0;
    for (unsigned i = 0; i < ranked->len; i++) {
        struct group *group = ranked->pdata[i];
        if (group->peak > 0 && group->is_guilty && guilty < MOST_GUILTY_LAYERS)
            g_ptr_array_insert(layers, (int)guilty++, group);
        else if (group->peak > 0 && layers->len - guilty < MOST_LAYERS)
            g_ptr_array_add(layers, group);
        else
            *others += group->peak > 0;
    }
    for (unsigned i = 0; i < groups->len; i++)
        ((struct group *)groups->pdata[i])->layer = layers->len;
    for (unsigned i = 0; i < layers->len; i++)
        ((struct group *)layers->pdata[i])->layer = i;
    return layers;
}

static void add_series(struct viz_node *chart, const struct grouping *grouping,
                       const struct group *group)
{
    struct viz_words name =
        viz_words(grouping->by == BY_SITE ? viz_frame(group->key)
                                          : viz_text(group->key
                                                         ?: grouping->by == BY_TAG ? "no tag"
                                                                                   : "unnamed"));
    g_autofree char *label = g_strconcat(name.text, group->is_guilty ? ", has a leak" : "", NULL);
    viz_chart_series(chart, label)->emphasis = group->is_guilty ? VIZ_GUILTY : VIZ_PLAIN;
}

static void add_points(struct viz_node *chart, int64_t time_ns, const int64_t *values)
{
    const GArray *all = chart->chart.series;
    for (unsigned i = 0; i < all->len; i++)
        g_array_append_vals(g_array_index(all, struct viz_series, i).points,
                            &(struct viz_point){time_ns, values[i]}, 1);
}

static void fill(struct viz_node *chart, const struct course *course,
                 const struct grouping *grouping, const GPtrArray *groups)
{
    int64_t values[MOST_LAYERS + MOST_GUILTY_LAYERS + 1] = {0};
    add_points(chart, course->started_ns, values);
    for (unsigned i = 0, next = 0; i < course->moments->len; i++) {
        const struct moment *moment = course_moment(course, i);
        if (moment->is_shown && i > 0 && moment->time_ns - TICK_NS > moment[-1].time_ns + TICK_NS)
            add_points(chart, moment->time_ns - TICK_NS, values);
        for (; next < moment->changes_end; next++) {
            const struct change *change = &g_array_index(course->changes, struct change, next);
            if (change->source->group != UNGROUPED)
                values[((struct group *)groups->pdata[change->source->group])->layer] +=
                    amount_of(change, grouping);
        }
        if (moment->is_shown)
            add_points(chart, moment->time_ns, values);
        if (moment->name)
            viz_chart_marker(chart, (struct viz_marker){moment->time_ns, moment->name,
                                                        moment->is_step ? VIZ_GUILTY : VIZ_PLAIN});
    }
}

static void show_grouping(const struct course *course, const struct grouping *grouping,
                          struct viz_node *parent)
{
    g_autoptr(GPtrArray) groups = group_sources(course, grouping);
    measure(course, grouping, groups);
    int64_t others = 0;
    g_autoptr(GPtrArray) layers = choose_layers(groups, &others);
    if (layers->len == 0 ||
        (grouping->by == BY_TAG && layers->len == 1 && !((struct group *)layers->pdata[0])->key))
        return;
    const char *axis = grouping->space == SPACE_RESIDENT ? "resident bytes"
                       : grouping->type == VIZ_BYTES     ? "live bytes"
                                                         : "live count";
    struct viz_node *chart =
        viz_chart(parent, grouping->key, grouping->label, VIZ_STACKED,
                  (struct viz_axis){"time", VIZ_DURATION}, (struct viz_axis){axis, grouping->type});
    for (unsigned i = 0; i < layers->len; i++)
        add_series(chart, grouping, layers->pdata[i]);
    if (others)
        viz_chart_series(chart, VIZ_COUNTED(others, grouping->noun))->emphasis = VIZ_MUTED;
    fill(chart, course, grouping, groups);
}

void course_show_layers(const struct course *course, bool is_page, struct viz_node *parent)
{
    for (size_t i = 0; i < G_N_ELEMENTS(groupings); i++)
        if (is_page || groupings[i].in_images)
            show_grouping(course, &groupings[i], parent);
}
