/* Runs the programs that turn text into images. */
#ifndef VIZ_FILTER_H
#define VIZ_FILTER_H

#include <viz.h>

/* What `command`, which starts with a path and ends with NULL, makes of `source`. */
GBytes *filter_run(const char *const *command, const char *source, GError **error);

char *filter_text(GBytes *bytes);

#endif
