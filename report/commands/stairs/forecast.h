/* When the growth of a run would take it past a budget. */
#ifndef REPORT_STAIRS_FORECAST_H
#define REPORT_STAIRS_FORECAST_H

#include "finders/stairs/stairs.h"

/* A table for the policy's limits on peak bytes, and for `limit` in each space unless it is 0. */
void forecast_show(struct context *context, const struct stairs *stairs, int64_t limit,
                   struct viz_node *document);

#endif
