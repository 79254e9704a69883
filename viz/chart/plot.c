/* Draws a chart's axes, markers and legend. */
#include "chart/plot.h"

#include "markup.h"

#include <math.h>

enum { X_TICKS = 8, Y_TICKS = 4, LETTER_WIDTH = 7, LINE_HEIGHT = 18, LONGEST_LABEL = 52 };

static double share(struct scale scale, double value)
{
    return (value - scale.low) / (scale.high - scale.low);
}

double plot_x(const struct plot *plot, double x)
{
    return PLOT_LEFT + share(plot->x, x) * (PLOT_RIGHT - PLOT_LEFT);
}

double plot_y(const struct plot *plot, double y)
{
    return PLOT_BOTTOM - share(plot->y, y) * (PLOT_BOTTOM - PLOT_TOP);
}

static double tick_step(struct scale scale, enum viz_type type, int ticks)
{
    double least = MAX((scale.high - scale.low) / ticks, 1);
    if (type == VIZ_BYTES)
        return exp2(ceil(log2(least)));
    double unit = type == VIZ_DURATION && least > 30e9 ? (least > 1800e9 ? 3600e9 : 60e9) : 1;
    double power = unit * pow(10, floor(log10(MAX(least / unit, 1))));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static struct viz_words tick_words(const struct viz_axis *axis, double value)
{
    return viz_words(VIZ_VALUE(value != 0 ? axis->type : VIZ_COUNT, integer, llround(value)));
}

static void draw_y_axis(struct plot *plot)
{
    const struct viz_axis *axis = &plot->chart->y;
    double step = tick_step(plot->y, axis->type, Y_TICKS);
    double first = floor(plot->y.low / step), last = ceil(plot->y.high / step);
    plot->y = (struct scale){first * step, last * step};
    for (int i = 0; i <= last - first; i++) {
        double value = (first + i) * step, y = plot_y(plot, value);
        markup(plot->out, "<path d='M%d %.1fH%d' stroke='currentColor' opacity='%s'/>", PLOT_LEFT,
               y, PLOT_RIGHT, value == 0 ? ".5" : ".12");
        markup(plot->out, "<text x='%d' y='%.1f' text-anchor='end'>%s</text>", PLOT_LEFT - 8, y + 4,
               tick_words(axis, value).text);
    }
    markup(plot->out, "<text x='4' y='14'>%s</text>", axis->label);
}

static void draw_x_axis(const struct plot *plot)
{
    const struct viz_axis *axis = &plot->chart->x;
    double step = tick_step(plot->x, axis->type, X_TICKS);
    double first = ceil(plot->x.low / step);
    for (int i = 0; i <= X_TICKS && (first + i) * step <= plot->x.high; i++) {
        double value = (first + i) * step;
        markup(plot->out, "<text x='%.1f' y='%d' text-anchor='middle'>%s</text>",
               plot_x(plot, value), PLOT_BOTTOM + LINE_HEIGHT, tick_words(axis, value).text);
    }
    markup(plot->out, "<text x='%d' y='%d' text-anchor='middle'>%s</text>",
           (PLOT_LEFT + PLOT_RIGHT) / 2, PLOT_BOTTOM + 2 * LINE_HEIGHT, axis->label);
}

void plot_draw_axes(struct plot *plot)
{
    markup(plot->out, "<g opacity='.75'>");
    draw_y_axis(plot);
    draw_x_axis(plot);
    markup(plot->out, "</g>");
}

static int label_width(const char *label)
{
    return (int)viz_width(label) * LETTER_WIDTH;
}

/* Lines and labels that would run into the one before are left out. */
void plot_draw_markers(const struct plot *plot)
{
    const GArray *markers = plot->chart->markers;
    double lines_end = 0, labels_end = 0;
    for (unsigned i = 0; i < markers->len; i++) {
        const struct viz_marker *marker = &g_array_index(markers, struct viz_marker, i);
        double x = plot_x(plot, (double)marker->x);
        bool stands_out = marker->emphasis == VIZ_GUILTY || marker->emphasis == VIZ_CAUTION;
        if (x < PLOT_LEFT || x > PLOT_RIGHT || fabs(x - lines_end) < (stands_out ? 4 : 8))
            continue;
        lines_end = x;
        const char *colour = stands_out ? "#e5484d" : "currentColor";
        markup(plot->out,
               "<path d='M%.1f %dV%d' stroke='%s' stroke-dasharray='2 3' opacity='.45'/>", x,
               PLOT_TOP, PLOT_BOTTOM, colour);
        if (stands_out)
            markup(plot->out, "<path d='M%.1f %dl-4 -6h8z' fill='%s'/>", x, PLOT_TOP, colour);
        g_autofree char *label = viz_fit(marker->label ?: "", LONGEST_LABEL);
        double half = label_width(label) / 2.0, centre = CLAMP(x, half, CHART_WIDTH - half);
        if (!*label || centre - half < labels_end)
            continue;
        labels_end = centre + half + LETTER_WIDTH;
        markup(plot->out, "<text x='%.1f' y='%d' text-anchor='middle' opacity='.75'>%s</text>",
               centre, PLOT_TOP - 10, label);
    }
}

int plot_draw_legend(const struct plot *plot)
{
    enum { SWATCH = 16, GAP = 14 };
    const GArray *all = plot->chart->series;
    int x = PLOT_RIGHT, y = PLOT_BOTTOM + 2 * LINE_HEIGHT + 4;
    for (unsigned i = 0; i < all->len; i++) {
        const char *name = g_array_index(all, struct viz_series, i).name;
        if (all->len == 1 && plot->chart->style != VIZ_STACKED)
            break;
        g_autofree char *label = viz_fit(name ?: "", LONGEST_LABEL);
        if (x + SWATCH + label_width(label) > PLOT_RIGHT) {
            x = PLOT_LEFT;
            y += LINE_HEIGHT;
        }
        markup(plot->out,
               "<rect x='%d' y='%d' width='11' height='11' rx='2' fill='%s'/>"
               "<text x='%d' y='%d'>%s</text>",
               x, y - 10, chart_series_colour(plot->chart, i), x + SWATCH, y, label);
        x += SWATCH + label_width(label) + GAP;
    }
    return y + LINE_HEIGHT / 2;
}
