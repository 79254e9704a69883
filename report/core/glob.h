/* Shell patterns for the names in a frame. */
#ifndef REPORT_GLOB_H
#define REPORT_GLOB_H

#include <stdbool.h>

/* NULL matches nothing. A pattern always matches itself, even "operator[]". */
bool glob_matches(const char *pattern, const char *text);

/* Tries the whole name, then "game::Pool::take", "Pool::take" and "take". */
bool glob_matches_function(const char *pattern, const char *function);

/* Tries the whole path, then what follows each slash. */
bool glob_matches_path(const char *pattern, const char *path);

#endif
