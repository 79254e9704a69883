/* Loads the course of a process, and chooses the moments that a timeline has room for. */
#include "analyses/views/course.h"

#include "analyses/resident.h"
#include "analyses/views/course.sql.h"

enum { MOST_MARKS = 250, TIME_SLICES = 400 };

static void load_sources(struct context *context, const struct leaks *leaks, struct course *course)
{
    EACH_ROW (row, sql_sources(context->record, course->process)) {
        const struct viz_stack *stack = context_stack(context, row->stack);
        struct source *source = g_new(struct source, 1);
        *source = (struct source){.space = row->space,
                                  .name = context_text(context, row->name),
                                  .tag = context_text(context, row->tag),
                                  .site = leaks_site(leaks, stack),
                                  .leak = leaks_at(leaks, stack)};
        if (source->space >= SPACE_OBJECTS) {
            struct leak of_type = leaks_in_type(leaks, source->name);
            source->leak.is_error |= of_type.is_error;
            source->leak.steps |= of_type.steps && stack->count == 0;
        }
        g_ptr_array_add(course->sources, source);
        g_hash_table_insert(course->by_id, GSIZE_TO_POINTER(row->id), source);
    }
}

/* These are the first sources. */
static void add_resident_parts(struct course *course)
{
    for (enum resident_part part = 0; part < RESIDENT_PARTS; part++) {
        struct source source = {.space = SPACE_RESIDENT, .name = resident_labels[part]};
        g_ptr_array_add(course->sources, g_memdup2(&source, sizeof source));
    }
}

static void add_change(struct course *course, struct source *source, int64_t count, int64_t bytes)
{
    struct change change = {source, count - source->count, bytes - source->bytes};
    source->count = count;
    source->bytes = bytes;
    g_array_append_val(course->changes, change);
}

static void load_changes(struct context *context, struct course *course, struct moment *moment)
{
    EACH_ROW (row, sql_changes(context->record, moment->snapshot)) {
        struct source *source = course_source(course, row->site);
        if (source)
            add_change(course, source, row->live_count, row->live_bytes);
    }
    struct resident_size resident = resident_of_snapshot(context, moment->snapshot);
    for (enum resident_part part = 0; resident.is_known && part < RESIDENT_PARTS; part++)
        add_change(course, course->sources->pdata[part], 0, resident.parts[part]);
    moment->height += (double)resident.bytes;
    moment->changes_end = course->changes->len;
}

/* Whether any of these sources holds more than at every earlier cycle mark. */
static bool sets_record(const GPtrArray *sources)
{
    bool rose = false;
    for (unsigned i = 0; i < sources->len; i++) {
        struct source *source = sources->pdata[i];
        rose |= source->count > source->most_count || source->bytes > source->most_bytes;
        source->most_count = MAX(source->most_count, source->count);
        source->most_bytes = MAX(source->most_bytes, source->bytes);
    }
    return rose;
}

static void load_moments(struct context *context, struct course *course)
{
    g_autoptr(GPtrArray) stepping = g_ptr_array_new();
    for (unsigned i = 0; i < course->sources->len; i++)
        if (((struct source *)course->sources->pdata[i])->leak.steps)
            g_ptr_array_add(stepping, course->sources->pdata[i]);

    g_autoptr(GHashTable) cycles = g_hash_table_new(NULL, NULL);
    EACH_ROW (row, sql_moments(context->record, course->process)) {
        struct moment moment = {.snapshot = row->id,
                                .time_ns = row->time_ns,
                                .epoch = row->epoch,
                                .height = (double)row->heap_bytes,
                                .is_end = row->is_end,
                                .is_cycle = row->is_cycle,
                                .number = row->number,
                                .name = context_text(context, row->label)};
        load_changes(context, course, &moment);
        if (moment.is_cycle) {
            bool is_first = g_hash_table_add(cycles, (void *)moment.name);
            moment.is_step = sets_record(stepping) && !is_first;
        }
        course->marks += moment.name != NULL;
        g_array_append_val(course->moments, moment);
    }
}

/* Evenly, and always the last two: what is alive at the last mark is what the findings judge. */
static void choose_marks(struct course *course)
{
    unsigned stride = (course->marks + MOST_MARKS - 1) / MOST_MARKS, number = 0;
    for (unsigned i = 0; i < course->moments->len; i++) {
        struct moment *moment = course_moment(course, i);
        if (!moment->name)
            continue;
        moment->is_shown = number % stride == 0 || number + 2 >= course->marks;
        course->marks_shown += moment->is_shown;
        number++;
        if (!moment->is_shown)
            moment->name = NULL;
    }
}

/* The highest moment of each slice of time, so that no peak is lost. */
static void choose_moments(struct course *course)
{
    struct moment *last = course_moment(course, course->moments->len - 1), *highest = NULL;
    bool all_fit = course->moments->len <= TIME_SLICES;
    int64_t slice = MAX(last->time_ns, 0) / TIME_SLICES + 1;
    for (unsigned i = 0; i < course->moments->len; i++) {
        struct moment *moment = course_moment(course, i);
        if (!highest || moment->height > highest->height)
            highest = moment;
        if (all_fit || moment == last || moment[1].time_ns / slice != moment->time_ns / slice) {
            highest->is_shown = true;
            highest = NULL;
        }
    }
    last->is_shown = true;
    for (unsigned i = 0; i < course->moments->len; i++)
        course->moments_shown += course_moment(course, i)->is_shown;
}

struct course *course_load(struct context *context, const struct leaks *leaks, uint32_t process)
{
    struct course *course = g_new(struct course, 1);
    *course = (struct course){.process = process,
                              .moments = g_array_new(FALSE, FALSE, sizeof(struct moment)),
                              .changes = g_array_new(FALSE, FALSE, sizeof(struct change)),
                              .sources = g_ptr_array_new_with_free_func(g_free),
                              .by_id = g_hash_table_new(NULL, NULL)};
    EACH_ROW (row, sql_start(context->record, process)) {
        course->started_ns = row->started_ns;
        course->marks_thinned = (unsigned)row->marks_thinned;
    }
    add_resident_parts(course);
    load_sources(context, leaks, course);
    load_moments(context, course);
    if (course->marks)
        choose_marks(course);
    if (course->moments->len)
        choose_moments(course);
    return course;
}

void course_free(struct course *course)
{
    g_array_unref(course->moments);
    g_array_unref(course->changes);
    g_ptr_array_unref(course->sources);
    g_hash_table_unref(course->by_id);
    g_free(course);
}
