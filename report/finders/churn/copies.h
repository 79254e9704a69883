/* Copies of one asset that are in memory together, under any spelling. */
#ifndef REPORT_CHURN_COPIES_H
#define REPORT_CHURN_COPIES_H

#include "analyses/history/history.h"

struct duplicate {
    GPtrArray *copies; /* the stays that were together, in the order of their loads */
    int64_t count, wasted_bytes;
};

static inline const struct stay *duplicate_copy(const struct duplicate *duplicate, unsigned index)
{
    return duplicate->copies->pdata[index];
}

/* Gives an array of struct duplicate, each at the moment when it had the most copies. */
GArray *copies_find(const struct history *history);

#endif
