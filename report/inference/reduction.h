/* Finds the sets of columns that sum to zero, by row reduction. */
#ifndef REPORT_INFERENCE_REDUCTION_H
#define REPORT_INFERENCE_REDUCTION_H

#include "inference/table.h"

struct reduced_set {
    struct column_set columns;
    unsigned parts; /* how many lines or paths it was put together from */
};

/* Gives an array of struct reduced_set, among the columns that are not closed. */
GArray *reduce_rows(const struct table *table, const struct column_set *closed,
                    bool only_healthy_rows);

#endif
