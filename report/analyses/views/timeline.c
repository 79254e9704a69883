/* The memory timeline of the processes that matter most. */
#include "analyses/views/course.h"
#include "analyses/views/parts.h"
#include "analyses/views/timeline.sql.h"
#include "core/arrays.h"
#include "core/installed.h"

enum { MOST_PROCESSES = 4, FRAME_SLICES = 2500 };

static void show_marks(const struct course *course, struct viz_node *timeline)
{
    static const struct viz_column columns[] = {{"time", NULL},
                                                {"name", NULL},
                                                {"number", NULL},
                                                {"is_own", NULL},
                                                {"is_cycle", NULL},
                                                {"is_step", NULL},
                                                {0}};
    struct viz_node *table = viz_table(timeline, "marks", NULL, columns);
    VIZ_ROW(table, viz_duration(course->started_ns), viz_text("start"), viz_id(0), viz_flag(false),
            viz_flag(false), viz_flag(false));
    for (unsigned i = 0; i < course->moments->len; i++) {
        const struct moment *moment = course_moment(course, i);
        if (moment->name)
            VIZ_ROW(table, viz_duration(moment->time_ns), viz_text(moment->name),
                    viz_id(moment->number), viz_flag(!moment->is_end), viz_flag(moment->is_cycle),
                    viz_flag(moment->is_step));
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

static int users_and_leaking_first(const void *left, const void *right, void *leaking)
{
    const struct process_info *a = left, *b = right;
    return ORDER(g_hash_table_contains(leaking, GUINT_TO_POINTER(b->id)),
                 g_hash_table_contains(leaking, GUINT_TO_POINTER(a->id)))
               ?: ORDER(is_system_file(a->executable), is_system_file(b->executable));
}

/* Those in which the user's code leaks, then the user's other programs, then the system's. */
static GArray *rank_processes(struct context *context, const struct leaks *leaks)
{
    g_autoptr(GHashTable) leaking = g_hash_table_new(NULL, NULL);
    EACH_POINTER (const struct finding, leak, leaks->causes)
        if ((leak->site && !leak->site->foreign) ||
            !is_system_file(context_process(context, leak->process)->executable))
            g_hash_table_add(leaking, GUINT_TO_POINTER(leak->process));
    GArray *processes = g_array_new(FALSE, FALSE, sizeof(struct process_info));
    EACH_ROW (row, sql_weighty_processes(context->record, context->duration_ns))
        g_array_append_vals(processes, context_process(context, (uint32_t)row->id), 1);
    g_array_sort_with_data(processes, users_and_leaking_first, leaking); /* it is stable */
    return processes;
}

void timeline_show(struct context *context, const struct leaks *leaks, bool is_page,
                   struct viz_node *parent)
{
    g_autoptr(GArray) processes = rank_processes(context, leaks);
    struct viz_node *choice = viz_section(parent, NULL, NULL);
    choice->role = VIZ_CHOICE;
    unsigned tried = 0;
    for (unsigned shown = 0; tried < processes->len && shown < (is_page ? MOST_PROCESSES : 1);)
        shown +=
            show_process(context, leaks, &g_array_index(processes, struct process_info, tried++),
                         is_page, choice);
    if (tried < processes->len)
        viz_paragraph(parent, VIZ_MUTED,
                      "Your programs come first, by leaks, size and lifetime. Left out: %s.",
                      VIZ_COUNTED(processes->len - tried, "processes"));
}
