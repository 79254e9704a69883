/*
 * A birth is the take that comes with a new object. Every object has one, so it fits any surplus
 * of 1, and counts alone blame it too readily.
 */
#ifndef REPORT_INFERENCE_BIRTHS_H
#define REPORT_INFERENCE_BIRTHS_H

#include "analyses/inference/table.h"

/* Whether the function that got the new object has released it. */
bool maker_let_go(struct context *context, const struct tally *tally);

/* Whether the takes are births, and that holds for most of their survivors. */
bool births_were_given_back(const struct table *table, const struct column_set *takes);

/* Whether the takes are births, and another line took once on each of the same objects. */
bool births_have_twin(const struct table *table, const struct column_set *takes);

/*
 * Whether `columns` has the births of several constructors, and `takes` took once more on just
 * those objects, in a function that they were made for. That is one mistake, and not one for each.
 */
bool births_meet_at(const struct table *table, const struct column_set *columns,
                    const struct column_set *takes);

/* Moves the `line` of one column of `takes` from a constructor to the caller that it served. */
const struct viz_frame *birth_line(const struct table *table, const struct column_set *takes,
                                   const struct column *birth, const struct viz_frame *line);

#endif
