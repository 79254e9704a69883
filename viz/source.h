/* Lines of the user's source files, where they are on this machine. */
#ifndef VIZ_SOURCE_H
#define VIZ_SOURCE_H

#include <viz.h>

struct sources *sources_new(void);
void sources_free(struct sources *sources);

/* Counts from 1. NULL if the file or the line is not there; lasts as long as `sources`. */
const char *sources_line(struct sources *sources, const char *file, uint32_t line);

#endif
