/* What can be wrong with one load. */
#ifndef REPORT_CHURN_AILMENTS_H
#define REPORT_CHURN_AILMENTS_H

#include "analyses/history/history.h"

enum ailment {
    AILMENT_NONE,
    AILMENT_FAILED,
    AILMENT_STUCK,
    AILMENT_EARLY, /* ready before its dependency */
    AILMENT_IN_TEARDOWN,
    AILMENT_UNUSED_PREFETCH,
    AILMENT_IDLE,
    AILMENT_UNREFERENCED, /* idle for all we know, but its manager does not say */
    AILMENT_LIMIT
};

struct diagnosis {
    const struct stay *stay;
    enum ailment ailment;
    const struct stay *other; /* the dependency that it did not wait for */
};

/* At most one for each stay. What only follows from another's trouble is left out. */
GArray *ailments_diagnose(const struct history *history);

#endif
