/* Helps with a mistyped name. */
#ifndef REPORT_SPELLING_H
#define REPORT_SPELLING_H

#include "input/error.h"

/* The one of `names` that is at most a slip or two from `word`, or NULL. */
const char *spelling_nearest(const char *word, const char *const *names);

/* Finds `word` in `names`, which ends with NULL. `noun` says what it is, for the error. */
bool spelling_find(const char *word, const char *const *names, const char *noun, unsigned *index,
                   GError **error);

/* The same for names such as "dead-owner", which may also be written " Dead_Owner". */
bool spelling_find_value(const char *word, const char *const *names, const char *noun,
                         unsigned *index, GError **error);

#endif
