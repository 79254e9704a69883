/* The area of a chart that holds its data, and the axes around it. */
#ifndef VIZ_PLOT_H
#define VIZ_PLOT_H

#include "chart/chart.h"

enum { PLOT_LEFT = 68, PLOT_RIGHT = CHART_WIDTH - 24, PLOT_TOP = 40, PLOT_BOTTOM = 220 };

struct scale {
    double low, high;
};

struct plot {
    GString *out;
    const struct viz_chart *chart;
    struct scale x, y;
};

double plot_x(const struct plot *plot, double x);
double plot_y(const struct plot *plot, double y);

/* Widens the y scale to round figures first. */
void plot_draw_axes(struct plot *plot);
void plot_draw_markers(const struct plot *plot);

/* Gives the height of the whole chart. */
int plot_draw_legend(const struct plot *plot);

#endif
