/* The table of thresholds. */
#include "core/thresholds.h"

#include "input/spelling.h"

const struct threshold_info threshold_table[THRESHOLD_LIMIT] = {
#define X(id, name, unit, fallback, meaning) {name, unit, fallback, meaning},
    THRESHOLDS(X)
#undef X
};

bool threshold_by_name(const char *name, enum threshold *threshold, GError **error)
{
    const char *names[THRESHOLD_LIMIT + 1] = {0};
    for (unsigned i = 0; i < THRESHOLD_LIMIT; i++)
        names[i] = threshold_table[i].name;
    return spelling_find(name, names, "threshold", threshold, error);
}
