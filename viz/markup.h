/* Writes HTML, SVG and other XML. */
#ifndef VIZ_MARKUP_H
#define VIZ_MARKUP_H

#include <viz.h>

/*
 * Like printf, but each %s is escaped for text and quoted attributes, and NULL gives nothing.
 * Knows only %s, %d, %u, %.1f and PRId64.
 */
void markup(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
