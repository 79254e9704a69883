/* Numbers as people write them: 4096, "64 MiB", "250 ms", "5%". */
#ifndef REPORT_QUANTITY_H
#define REPORT_QUANTITY_H

#include "input/error.h"

enum unit {
    UNIT_COUNT,    /* whole */
    UNIT_BYTES,    /* whole */
    UNIT_DURATION, /* nanoseconds; the text must name its unit */
    UNIT_SHARE,    /* 0 to 1 */
    UNIT_NUMBER,
};

/* No quantity is negative or above 2^53, so a double holds a whole one exactly. */
bool quantity_parse(const char *text, enum unit unit, double *value, GError **error);

#endif
