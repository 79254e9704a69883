/* Scores a group, and a partition of the columns into groups and a leaking rest. */
#ifndef REPORT_INFERENCE_WEIGHTS_H
#define REPORT_INFERENCE_WEIGHTS_H

#include "analyses/inference/groups.h"

/* Tuned: the prior of a group that is all that happens under one call. */
static const double SAME_CALL = 3.5;

/* `prior` is what speaks for or against it before its counts are seen. */
struct group group_weigh(const struct search *search, const struct column_set *columns,
                         double prior);

struct partition {
    struct column_set leaking; /* what no group clears */
    double weight, similarity; /* of the groups, and of the rest as one more */
};

/* Divides the columns outside `others`, leaving at least `guilty` uncleared. */
struct partition groups_partition(const struct search *balanced, const struct column_set *others,
                                  const struct column_set *guilty);

#endif
