/*
 * Checks of whole structures, for debug builds (make SANITIZE=1). A validator is a function named
 * X_flaw in a file validate.c: it gives the first broken invariant in words, or NULL.
 */
#ifndef COLLECTOR_VALIDATE_H
#define COLLECTOR_VALIDATE_H

#include <glib.h>

#ifdef TRACK_SANITIZED
#define VALIDATE(flaw) g_assert_cmpstr(flaw, ==, NULL)
#else
#define VALIDATE(flaw) ((void)sizeof(flaw))
#endif

/*
 * For a place that is passed often, such as each mark: validates the 1st, 2nd, 4th, 8th... time,
 * so that the cost of a long run stays in proportion.
 */
#define VALIDATE_SOMETIMES(times, flaw) VALIDATE(((times) & ((times)-1)) ? NULL : (flaw))

#endif
