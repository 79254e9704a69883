/* Puts the views of a report's page together. */
#include "analyses/views/views.h"

#include "analyses/views/parts.h"
#include "analyses/views/views.sql.h"
#include "cli/progress.h"

static void show_figures(struct context *context, struct viz_node *document)
{
    struct viz_node *figures = viz_section(document, NULL, NULL);
    figures->role = VIZ_FIGURES;
    EACH_ROW (row, sql_figures(context->record)) {
        viz_field(figures, NULL, "peak heap", viz_bytes(row->peak_heap_bytes));
        if (row->peak_resident_bytes)
            viz_field(figures, NULL, "peak resident", viz_bytes(row->peak_resident_bytes));
        viz_field(figures, NULL, "allocations", viz_count(row->allocations));
        if (row->objects)
            viz_field(figures, NULL, "objects made", viz_count(row->objects));
        if (row->frames)
            viz_field(figures, NULL, "frames", viz_count(row->frames));
    }
    viz_field(figures, NULL, "run time", viz_duration(context->duration_ns));
}

static struct viz_node *add_view(struct viz_node *document, const char *key, const char *label)
{
    struct viz_node *view = viz_section(document, key, label);
    view->role = VIZ_VIEW;
    return view;
}

static bool is_html(const struct viz_format *format)
{
    return g_str_equal(format->name, "html");
}

void views_show_lifecycle(struct context *context, const struct viz_format *format,
                          struct viz_node *document)
{
    if (is_html(format))
        lifecycle_show(context, add_view(document, "lifecycle", "Lifecycle"));
}

void views_show_owners(struct context *context, const struct heap_snapshot *first,
                       const struct viz_format *format, struct viz_node *document)
{
    if (is_html(format))
        owners_view_show(context, first, add_view(document, "owners", "Owners"));
}

void views_show(struct context *context, const struct findings *findings,
                const struct viz_format *format, struct viz_node *document)
{
    bool is_page = is_html(format);
    if (!is_page && !(format->needs & VIZ_NEEDS_CHART))
        return;
    struct leaks *leaks = leaks_of(findings);
    progress_say("drawing the timeline");
    timeline_show(context, leaks, is_page, add_view(document, "timeline", "Timeline"));
    if (is_page) {
        show_figures(context, document);
        progress_say("drawing the other views");
        flames_show(context, leaks, add_view(document, "flames", "Flame graph"));
        views_show_lifecycle(context, format, document);
        site_table_show(context, leaks, add_view(document, "sites", "Sites"));
        object_tables_show(context, add_view(document, "objects", "Objects"));
        views_show_owners(context, NULL, format, document);
    }
    leaks_free(leaks);
}
