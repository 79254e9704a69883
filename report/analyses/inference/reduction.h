/*
 * Gauss-Jordan elimination on the table. A set of columns that cancels is a vector of zeros and
 * ones in its null space. An object that behaves like the healthy ones lies in the span of their
 * rows.
 */
#ifndef REPORT_INFERENCE_REDUCTION_H
#define REPORT_INFERENCE_REDUCTION_H

#include "analyses/inference/table.h"

struct reduced_set {
    struct column_set columns;
    unsigned parts; /* how many lines or paths it was put together from */
};

/* Gives an array of struct reduced_set, among the columns that are not closed. */
GArray *reduce_rows(const struct table *table, const struct column_set *closed,
                    bool only_healthy_rows);

/*
 * All combinations of the healthy rows, outside `closed` and with paths cut at `depth` or less.
 * NULL if there are too many lines; free it with g_free.
 */
struct healthy_span *healthy_span_new(const struct table *table, const struct column_set *closed,
                                      unsigned depth);
bool healthy_span_has(const struct healthy_span *span, const struct table *table,
                      const struct tally *tally);

#endif
