/* Reads cycle marks and windows. */
#include "finders/stairs/timeline.h"

#include "finders/stairs/timeline.sql.h"

/* Each name costs a pass over the record. */
enum { MOST_NAMES = 8 };

static void timeline_free(void *data)
{
    struct timeline *timeline = data;
    g_array_unref(timeline->waypoints);
    g_free(timeline);
}

static struct timeline *add_timeline(GPtrArray *timelines, struct timeline model)
{
    model.waypoints = g_array_new(FALSE, FALSE, sizeof(struct waypoint));
    model.stride = 1;
    struct timeline *timeline = g_memdup2(&model, sizeof model);
    g_ptr_array_add(timelines, timeline);
    return timeline;
}

static void load_marks(struct context *context, GPtrArray *timelines)
{
    struct timeline *timeline = NULL;
    EACH_ROW (row, sql_marks(context->record)) {
        struct timeline model = {.process = (uint32_t)row->process,
                                 .has_marks = true,
                                 .name = context_text(context, row->name)};
        if (!timeline || timeline->process != model.process || timeline->name != model.name)
            timeline = add_timeline(timelines, model);
        struct waypoint waypoint = {row->id, row->time_ns, row->epoch, ++timeline->length,
                                    row->frame};
        timeline->mark_stack = row->stack;
        if (!row->is_thinned)
            g_array_append_val(timeline->waypoints, waypoint);
    }
}

/* Thinning leaves every 2nd, 4th or 8th old mark and all recent ones. Steps need an even pace. */
static void even_out(struct timeline *timeline)
{
    for (unsigned i = 2; i <= timeline->waypoints->len; i++)
        timeline->stride = MAX(timeline->stride, timeline_waypoint(timeline, i)->number -
                                                     timeline_waypoint(timeline, i - 1)->number);
    unsigned kept = 0;
    for (unsigned i = 1; i <= timeline->waypoints->len; i++)
        if (timeline_waypoint(timeline, i)->number % timeline->stride == 0)
            g_array_index(timeline->waypoints, struct waypoint, kept++) =
                *timeline_waypoint(timeline, i);
    g_array_set_size(timeline->waypoints, kept);
}

static void load_windows(struct context *context, GPtrArray *timelines)
{
    struct timeline *timeline = NULL;
    EACH_ROW (row, sql_windows(context->record)) {
        struct timeline model = {.process = (uint32_t)row->process,
                                 .clock = row->clock,
                                 .landmark = row->landmark,
                                 .duration_ns = row->duration_ns,
                                 .left_out = row->left_out};
        if (!timeline || timeline->process != model.process || timeline->clock != model.clock)
            timeline = add_timeline(timelines, model);
        struct waypoint waypoint = {
            .epoch = row->number, .number = ++timeline->length, .frame = row->frame};
        g_array_append_val(timeline->waypoints, waypoint);
    }
}

static int longest_first(const void *left, const void *right)
{
    const struct timeline *a = *(struct timeline *const *)left;
    const struct timeline *b = *(struct timeline *const *)right;
    return ORDER(a->process, b->process) ?: ORDER(b->length, a->length);
}

GPtrArray *timelines_load(struct context *context)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    load_marks(context, all);
    load_windows(context, all);
    g_ptr_array_sort(all, longest_first);

    GPtrArray *timelines = g_ptr_array_new_with_free_func(timeline_free);
    uint32_t process = 0;
    for (unsigned i = 0, names = 0; i < all->len; i++) {
        struct timeline *timeline = all->pdata[i];
        names = (timeline->process == process ? names : 0) + timeline->has_marks;
        process = timeline->process;
        even_out(timeline);
        if (names > MOST_NAMES && timeline->has_marks)
            timeline_free(timeline);
        else
            g_ptr_array_add(timelines, timeline);
    }
    return timelines;
}

unsigned timeline_index(const struct timeline *timeline, int64_t epoch)
{
    unsigned low = 1, high = timeline->waypoints->len;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (timeline_waypoint(timeline, middle)->epoch < epoch)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

char *timeline_describe(const struct timeline *timeline)
{
    if (timeline->name && *timeline->name)
        return g_strdup_printf("%s of \"%s\"", VIZ_COUNTED(timeline->length, "cycles"),
                               timeline->name);
    static const char *const kinds[WINDOW_CLOCKS] = {[WINDOWS_BY_TROUGHS] = "",
                                                     [WINDOWS_BY_FRAMES] = " of frames",
                                                     [WINDOWS_BY_TIME] = " of time",
                                                     [WINDOWS_BY_CYCLES] = " that were found",
                                                     [WINDOWS_AFTER_START] = " after start-up"};
    return g_strconcat(
        VIZ_COUNTED(timeline->length, timeline_has_cycles(timeline) ? "cycles" : "windows"),
        timeline->has_marks ? "" : kinds[timeline->clock], NULL);
}
