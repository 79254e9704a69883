/* Draws a chart's data. However many points there are, a column of pixels keeps its extremes. */
#include "chart/plot.h"
#include "markup.h"

#include <math.h>

enum { MOST_DOTS = 60, WIDEST_BAR = 40 };

static const struct viz_series *series_at(const struct viz_chart *chart, unsigned index)
{
    return &g_array_index(chart->series, struct viz_series, index);
}

static struct viz_point point_at(const GArray *points, unsigned index)
{
    return g_array_index(points, struct viz_point, index);
}

const char *chart_series_colour(const struct viz_chart *chart, unsigned index)
{
    /* Red is kept for the guilty. All can be seen on white and on black. */
    static const char *const plain[] = {"#4c8bd9", "#e8a33d", "#3fae9a", "#9b7bd4", "#8fb94a",
                                        "#58bfe0", "#b58a62", "#5f6fc4", "#c9c05a", "#3d8a6b"};
    static const char *const guilty[] = {"#e5484d", "#f08a8d", "#b02a55", "#f2703f"};
    enum viz_emphasis emphasis = series_at(chart, index)->emphasis;
    unsigned earlier = 0;
    for (unsigned i = 0; i < index; i++)
        earlier += series_at(chart, i)->emphasis == emphasis;
    return emphasis == VIZ_MUTED    ? "#9aa3ad"
           : emphasis == VIZ_GUILTY ? guilty[earlier % G_N_ELEMENTS(guilty)]
                                    : plain[earlier % G_N_ELEMENTS(plain)];
}

bool chart_is_empty(const struct viz_chart *chart)
{
    for (unsigned i = 0; i < chart->series->len; i++)
        if (series_at(chart, i)->points->len)
            return false;
    return true;
}

static void widen(struct scale *scale, double value)
{
    *scale = (struct scale){MIN(scale->low, value), MAX(scale->high, value)};
}

/* `below` plus `points`, at the x values of both. Each keeps its value until its next point. */
static GArray *pile(const GArray *below, const GArray *points)
{
    GArray *sum = g_array_new(FALSE, FALSE, sizeof(struct viz_point));
    int64_t lower = 0, upper = 0;
    for (unsigned i = 0, k = 0; i < below->len || k < points->len;) {
        int64_t x = MIN(i < below->len ? point_at(below, i).x : INT64_MAX,
                        k < points->len ? point_at(points, k).x : INT64_MAX);
        if (i < below->len && point_at(below, i).x == x)
            lower = point_at(below, i++).y;
        if (k < points->len && point_at(points, k).x == x)
            upper = point_at(points, k++).y;
        g_array_append_vals(sum, &(struct viz_point){x, lower + upper}, 1);
    }
    return sum;
}

/* The points of each series as they are drawn. */
static GPtrArray *outlines(const struct viz_chart *chart)
{
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (unsigned i = 0; i < chart->series->len; i++) {
        GArray *points = series_at(chart, i)->points;
        bool piles = chart->style == VIZ_STACKED && i > 0;
        g_ptr_array_add(all, piles ? pile(all->pdata[i - 1], points) : g_array_ref(points));
    }
    return all;
}

/* The lowest and the highest of the points in one column of pixels, in their own order. */
struct column {
    struct viz_point first, second;
};

static struct column next_column(const struct plot *plot, const GArray *points, unsigned *index)
{
    struct viz_point low = point_at(points, *index), high = low;
    double pixel = floor(plot_x(plot, (double)low.x));
    for (++*index; *index < points->len; ++*index) {
        struct viz_point point = point_at(points, *index);
        if (floor(plot_x(plot, (double)point.x)) != pixel)
            break;
        low = point.y < low.y ? point : low;
        high = point.y > high.y ? point : high;
    }
    return low.x <= high.x ? (struct column){low, high} : (struct column){high, low};
}

static void put_point(const struct plot *plot, struct viz_point point)
{
    markup(plot->out, " %.1f,%.1f", plot_x(plot, (double)point.x), plot_y(plot, (double)point.y));
}

static void put_outline(const struct plot *plot, const GArray *points)
{
    for (unsigned i = 0; i < points->len;) {
        struct column column = next_column(plot, points, &i);
        put_point(plot, column.first);
        if (column.second.y != column.first.y)
            put_point(plot, column.second);
    }
}

static void put_tip(const struct plot *plot, struct viz_point point)
{
    const struct viz_chart *chart = plot->chart;
    markup(plot->out, "<title>%s %s: %s</title>", chart->x.label,
           VIZ_WORDS(VIZ_VALUE(chart->x.type, integer, point.x)),
           VIZ_WORDS(VIZ_VALUE(chart->y.type, integer, point.y)));
}

static void draw_line(const struct plot *plot, const GArray *points, unsigned index)
{
    static const char *const dashes[] = {"none", "7 3", "2 3"};
    const char *colour = chart_series_colour(plot->chart, index);
    markup(plot->out,
           "<polyline fill='none' stroke='%s' stroke-width='2' stroke-linejoin='round' "
           "stroke-dasharray='%s' points='",
           colour, dashes[index % G_N_ELEMENTS(dashes)]);
    put_outline(plot, points);
    markup(plot->out, "'/>");
    for (unsigned i = 0; points->len <= MOST_DOTS && i < points->len; i++) {
        struct viz_point point = point_at(points, i);
        markup(plot->out, "<circle cx='%.1f' cy='%.1f' r='3' fill='%s'>",
               plot_x(plot, (double)point.x), plot_y(plot, (double)point.y), colour);
        put_tip(plot, point);
        markup(plot->out, "</circle>");
    }
}

static void draw_area(const struct plot *plot, const GArray *points, unsigned index)
{
    markup(plot->out, "<polygon fill='%s' points='", chart_series_colour(plot->chart, index));
    put_point(plot, (struct viz_point){point_at(points, 0).x, 0});
    put_outline(plot, points);
    put_point(plot, (struct viz_point){point_at(points, points->len - 1).x, 0});
    markup(plot->out, "'><title>%s</title></polygon>", series_at(plot->chart, index)->name);
}

static void draw_bars(const struct plot *plot, const GArray *points, unsigned index, double spacing)
{
    double count = plot->chart->series->len;
    double room = plot_x(plot, spacing) - plot_x(plot, 0);
    double width = CLAMP(room * 0.8 / count, 1.5, WIDEST_BAR), base = plot_y(plot, 0);
    markup(plot->out, "<g fill='%s'>", chart_series_colour(plot->chart, index));
    for (unsigned i = 0; i < points->len;) {
        struct column column = next_column(plot, points, &i);
        struct viz_point point =
            llabs(column.first.y) > llabs(column.second.y) ? column.first : column.second;
        double y = plot_y(plot, (double)point.y);
        if (point.y == 0)
            continue;
        markup(plot->out, "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f'>",
               plot_x(plot, (double)point.x) + (index - count / 2) * width, MIN(y, base - 1), width,
               MAX(fabs(base - y), 1));
        if (points->len <= MOST_DOTS)
            put_tip(plot, point);
        markup(plot->out, "</rect>");
    }
    markup(plot->out, "</g>");
}

/* Sets the scales, and gives the least distance between two x values. */
static double fit(struct plot *plot, const GPtrArray *all)
{
    double spacing = INFINITY;
    plot->x = (struct scale){INFINITY, -INFINITY};
    plot->y = (struct scale){0, 1};
    for (unsigned i = 0; i < all->len; i++) {
        const GArray *points = all->pdata[i];
        for (unsigned k = 0; k < points->len; k++) {
            double x = (double)point_at(points, k).x;
            widen(&plot->x, x);
            widen(&plot->y, (double)point_at(points, k).y);
            if (k && x > (double)point_at(points, k - 1).x)
                spacing = MIN(spacing, x - (double)point_at(points, k - 1).x);
        }
    }
    spacing = isfinite(spacing) ? spacing : 1;
    if (plot->chart->style == VIZ_BARS || plot->x.low == plot->x.high)
        plot->x = (struct scale){plot->x.low - spacing / 2, plot->x.high + spacing / 2};
    return spacing;
}

int chart_draw(GString *out, const struct viz_chart *chart)
{
    struct plot plot = {.out = out, .chart = chart};
    g_autoptr(GPtrArray) all = outlines(chart);
    double spacing = fit(&plot, all);
    markup(out, "<g font-size='12' fill='currentColor'>");
    plot_draw_axes(&plot);
    /* From the last, so that each layer of a pile covers the foot of the next. */
    for (unsigned i = all->len; i--;) {
        const GArray *points = all->pdata[i];
        if (points->len == 0)
            continue;
        if (chart->style == VIZ_BARS)
            draw_bars(&plot, points, i, spacing);
        else if (chart->style == VIZ_STACKED && points->len > 1)
            draw_area(&plot, points, i);
        else
            draw_line(&plot, points, i);
    }
    plot_draw_markers(&plot);
    int height = plot_draw_legend(&plot);
    markup(out, "</g>");
    return height;
}
