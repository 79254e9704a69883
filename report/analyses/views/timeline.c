/* The memory timeline of the processes that matter most. */
#include "analyses/views/course.h"
#include "analyses/views/parts.h"
#include "analyses/views/timeline.sql.h"

enum { MOST_PROCESSES = 4, FRAME_SLICES = 2500 };

static void show_marks(const struct course *course, struct viz_node *timeline)
{
    static const struct viz_column columns[] = {{"time", NULL},    {"name", NULL},
                                                {"number", NULL},  {"is_cycle", NULL},
                                                {"is_step", NULL}, {0}};
    struct viz_node *table = viz_table(timeline, "marks", NULL, columns);
    VIZ_ROW(table, viz_duration(course->started_ns), viz_text("start"), viz_id(0), viz_flag(false),
            viz_flag(false));
    for (unsigned i = 0; i < course->moments->len; i++) {
        const struct moment *moment = course_moment(course, i);
        if (moment->name)
            VIZ_ROW(table, viz_duration(moment->time_ns), viz_text(moment->name),
                    viz_id(moment->number), viz_flag(moment->is_cycle), viz_flag(moment->is_step));
    }
    if (course->marks_shown < course->marks || course->marks_thinned)
        viz_paragraph(timeline, VIZ_MUTED, "%s of %s are shown, evenly spread.",
                      VIZ_WORDS(viz_count(course->marks_shown)),
                      VIZ_COUNTED(course->marks + course->marks_thinned, "marks"));
    if (course->moments_shown < course->moments->len)
        viz_paragraph(timeline, VIZ_MUTED, "%s were merged into %s, keeping the peaks.",
                      VIZ_COUNTED(course->moments->len, "snapshots"),
                      VIZ_COUNTED(course->moments_shown, "points"));
}

void timeline_show_frames(struct context *context, uint32_t process, struct viz_node *view)
{
    static const struct viz_column columns[] = {
        {"time", NULL}, {"frame", NULL}, {"bytes", NULL}, {0}};
    struct viz_node *table = viz_table(view, "frames", NULL, columns);
    int64_t frames = 0, points = 0;
    const struct frames_row *row = sql_frames(context->record, process, FRAME_SLICES);
    for (; row; row = NEXT_ROW(row), points++) {
        VIZ_ROW(table, viz_duration(row->ended_ns), viz_id(row->end_frame),
                viz_bytes(row->peak_bytes));
        frames += row->frame_count;
    }
    if (points < frames && view->role == VIZ_TIMELINE)
        viz_paragraph(view, VIZ_MUTED, "%s were merged into %s, keeping the peaks.",
                      VIZ_COUNTED(frames, "frames"), VIZ_COUNTED(points, "points"));
}

/* Gives whether it had anything to show. */
static bool show_process(struct context *context, const struct leaks *leaks,
                         const struct process_info *process, bool is_page, struct viz_node *parent)
{
    g_autofree char *label = g_strdup_printf("Process %" G_GINT64_FORMAT ": %s", process->pid,
                                             VIZ_WORDS(viz_text(process->command)));
    struct viz_node *timeline = viz_section(NULL, NULL, label);
    timeline->role = VIZ_TIMELINE;
    struct course *course = course_load(context, leaks, process->id);
    course_show_layers(course, is_page, timeline);
    bool has_charts = timeline->children->len > 0;
    if (has_charts && is_page) {
        show_marks(course, timeline);
        timeline_show_frames(context, process->id, timeline);
        course_show_cohorts(context, course, timeline);
    }
    if (has_charts)
        viz_add(parent, timeline);
    viz_free(timeline);
    course_free(course);
    return has_charts;
}

static int leaking_and_largest_first(const void *left, const void *right, void *leaking)
{
    const struct process_info *a = left, *b = right;
    return ORDER(g_hash_table_contains(leaking, GUINT_TO_POINTER(b->id)),
                 g_hash_table_contains(leaking, GUINT_TO_POINTER(a->id)))
               ?: ORDER(b->peak_heap_bytes, a->peak_heap_bytes);
}

void timeline_show(struct context *context, const struct leaks *leaks, bool is_page,
                   struct viz_node *parent)
{
    g_autoptr(GHashTable) leaking = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < leaks->causes->len; i++)
        g_hash_table_add(leaking,
                         GUINT_TO_POINTER(((struct finding *)leaks->causes->pdata[i])->process));
    g_autoptr(GArray) processes = g_array_copy(context->processes);
    g_array_sort_with_data(processes, leaking_and_largest_first, leaking);

    struct viz_node *choice = viz_section(parent, NULL, NULL);
    choice->role = VIZ_CHOICE;
    unsigned tried = 0;
    for (unsigned shown = 0; tried < processes->len && shown < (is_page ? MOST_PROCESSES : 1);)
        shown +=
            show_process(context, leaks, &g_array_index(processes, struct process_info, tried++),
                         is_page, choice);
    if (tried < processes->len)
        viz_paragraph(parent, VIZ_MUTED,
                      "Processes with leaks come first, then the largest. Left out: %s.",
                      VIZ_COUNTED(processes->len - tried, "processes"));
}
