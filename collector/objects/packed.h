/* The JSON arrays of numbers in which rows keep their lists. */
#ifndef COLLECTOR_PACKED_H
#define COLLECTOR_PACKED_H

#include <glib.h>
#include <stdint.h>

/* Appends "[1,2,3]". */
void packed_numbers(GString *text, const int64_t *numbers, size_t count);

/* Adds an array of numbers to a list, which starts as an empty string. */
void packed_add(GString *list, const int64_t *numbers, size_t count);

/* The finished list, or NULL if nothing was added. */
const char *packed_finish(GString *list);

#endif
