/* Ranks the lines that could have left a surplus. */
#ifndef REPORT_INFERENCE_SUSPECTS_H
#define REPORT_INFERENCE_SUSPECTS_H

#include "analyses/inference/weights.h"

struct suspect {
    struct column_set takes;
    struct partition partition;    /* the best that leaves it uncleared */
    double score, score_by_counts; /* with and without what names and places say */
    const struct viz_frame *line;
    double probability, probability_by_counts;
};

/* The beta-binomial log likelihood of the surplus: each take leaks with one unknown chance. */
double suspect_likelihood(const struct table *table, const int64_t *takes, const int64_t *surplus);

/*
 * The lines that each explain all of the surplus, likeliest first; there may be none. `balanced`
 * has found its groups, and `others` are the columns of other leaks.
 */
GArray *suspects_for_all(const struct search *balanced, const int64_t *surplus,
                         struct column_set others);

/* The lines outside `others` that explain some of it, best first. */
GArray *suspects_for_some(const struct search *balanced, const int64_t *surplus,
                          const struct column_set *others);

#endif
