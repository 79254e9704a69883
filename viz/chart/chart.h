/* Draws a chart as SVG. */
#ifndef VIZ_CHART_H
#define VIZ_CHART_H

#include <viz.h>

enum { CHART_WIDTH = 860 };

/*
 * Appends elements that fill CHART_WIDTH, and gives their height. Text and rules take the current
 * colour, so that they suit any background.
 */
int chart_draw(GString *out, const struct viz_chart *chart);

/* A whole SVG file with the charts of a document, or NULL if it has none. */
GString *charts_svg(const struct viz_node *document, const char *title);

bool chart_is_empty(const struct viz_chart *chart);
const char *chart_series_colour(const struct viz_chart *chart, unsigned index);

#endif
