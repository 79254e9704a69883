/* Tables and charts as text. */
#include "text/page.h"
#include "words.h"

#include <math.h>

enum { WIDEST_COLUMN = 60, SPARKLINE_WIDTH = 60, BRIEF_ROWS = 3 };

struct layout {
    enum viz_type type; /* VIZ_NULL hides the column */
    size_t width;
};

static void measure(const struct page *page, const struct viz_table *table, unsigned cells,
                    struct layout *layouts)
{
    unsigned columns = table->columns->len;
    for (unsigned i = 0; i < cells; i++) {
        struct viz_value cell = g_array_index(table->cells, struct viz_value, i);
        const char *label = g_array_index(table->columns, struct viz_column, i % columns).label;
        struct layout *layout = &layouts[i % columns];
        if (!label || cell.type == VIZ_NULL)
            continue;
        if (layout->type == VIZ_NULL)
            *layout = (struct layout){cell.type, viz_width(label)};
        g_autofree char *text = words_value(cell, page->output->root);
        size_t width = viz_width(text);
        layout->width = MAX(layout->width, MIN(width, WIDEST_COLUMN));
    }
}

static void put_cell(struct page *page, const struct layout *layout, enum ink ink, const char *text)
{
    if (layout->type == VIZ_NULL || layout->type == VIZ_STACK)
        return;
    size_t width = viz_width(text);
    size_t room = layout->width - MIN(layout->width, width);
    bool is_left =
        layout->type == VIZ_TEXT || layout->type == VIZ_FRAME || layout->type == VIZ_FLAG;
    page_pad(page, is_left ? 0 : room);
    page_put(page, ink, "%s", text);
    page_pad(page, 2 + (is_left ? room : 0));
}

static void put_row(struct page *page, const struct viz_value *cells, const struct layout *layouts,
                    unsigned columns)
{
    const struct viz_frame *site = NULL;
    const struct viz_stack *stack = NULL;
    for (unsigned i = 0; i < columns; i++) {
        g_autofree char *text = words_value(cells[i], page->output->root);
        put_cell(page, &layouts[i], INK_PLAIN, text);
        if (layouts[i].type == VIZ_FRAME && cells[i].type == VIZ_FRAME && !site)
            site = cells[i].frame;
        if (layouts[i].type == VIZ_STACK && cells[i].type == VIZ_STACK && !stack)
            stack = cells[i].stack;
    }
    page_end_line(page);
    if (!stack)
        return;
    size_t mark = page_indent(page, "      ");
    page_source(page, site);
    page_stack(page, stack, site);
    page_outdent(page, mark);
    page_gap(page);
}

void page_table(struct page *page, const struct viz_table *table)
{
    unsigned columns = table->columns->len;
    g_autofree struct layout *layouts = g_new0(struct layout, columns);
    unsigned cells =
        MIN(table->cells->len, page->is_in_brief_finding ? BRIEF_ROWS * columns : G_MAXUINT);
    page->has_left_out |= cells < table->cells->len;
    measure(page, table, cells, layouts);
    for (unsigned i = 0; i < columns; i++)
        put_cell(page, &layouts[i], INK_DIM,
                 g_array_index(table->columns, struct viz_column, i).label ?: "");
    page_end_line(page);
    for (unsigned i = 0; i < cells; i += columns)
        put_row(page, &g_array_index(table->cells, struct viz_value, i), layouts, columns);
}

/* Each column shows the highest of its points, so that a spike is never averaged away. */
static void put_sparkline(struct page *page, const GArray *points, int64_t low, int64_t high)
{
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    size_t columns = MIN(points->len, SPARKLINE_WIDTH), next = 0;
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t column = 1; column <= columns; column++) {
        int64_t top = low;
        for (; next < column * points->len / columns; next++)
            top = MAX(top, g_array_index(points, struct viz_point, next).y);
        double height = high > low ? ((double)top - (double)low) / ((double)high - (double)low) : 0;
        g_string_append(line, bars[lround(height * (double)(G_N_ELEMENTS(bars) - 1))]);
    }
    page_put(page, INK_CYAN, "%s", line->str);
}

static void put_series(struct page *page, const struct viz_chart *chart,
                       const struct viz_series *series)
{
    const struct viz_point *points = &g_array_index(series->points, struct viz_point, 0);
    int64_t low = points[0].y, high = low;
    for (unsigned i = 0; i < series->points->len; i++) {
        low = MIN(low, points[i].y);
        high = MAX(high, points[i].y);
    }
    put_sparkline(page, series->points, chart->style == VIZ_BARS ? MIN(low, 0) : low, high);
    page_put(page, INK_PLAIN, "  %s%s%s to %s", series->name ?: "", series->name ? ": " : "",
             VIZ_WORDS(VIZ_VALUE(chart->y.type, integer, low)),
             VIZ_WORDS(VIZ_VALUE(chart->y.type, integer, high)));
    page_put(page, INK_DIM, " (%s %s to %s)", chart->x.label ?: "from",
             VIZ_WORDS(VIZ_VALUE(chart->x.type, integer, points[0].x)),
             VIZ_WORDS(VIZ_VALUE(chart->x.type, integer, points[series->points->len - 1].x)));
    page_end_line(page);
}

void page_chart(struct page *page, const struct viz_chart *chart)
{
    for (unsigned i = 0; i < chart->series->len; i++) {
        const struct viz_series *series = &g_array_index(chart->series, struct viz_series, i);
        if (series->points->len)
            put_series(page, chart, series);
    }
}
