/* A limit on one figure of a part of a run. budgets/ measures it. */
#ifndef REPORT_BUDGET_H
#define REPORT_BUDGET_H

#include "config/policy/selector.h"

enum metric {
    METRIC_PEAK_BYTES,
    METRIC_FINAL_BYTES,
    METRIC_PEAK_COUNT,
    METRIC_FINAL_COUNT,
    METRIC_GROWTH_PER_CYCLE,
    METRIC_ALLOCATIONS_PER_FRAME,
    METRIC_RELOADS,
    METRIC_LIMIT
};

struct metric_info {
    const char *key;
    enum unit unit;
};

extern const struct metric_info metric_table[METRIC_LIMIT];

struct budget {
    enum metric metric;
    int64_t limit;
    struct selector selector;
    bool has_space;
    enum space space;
    const char *platform; /* whose sizes to use, or NULL */
};

/* It limits a peak or final figure of assets, which are added up key by key. */
bool budget_is_priced(const struct budget *budget);

/* Adds a struct budget for each limit that `object` sets. */
void budgets_read(GArray *budgets, struct item object);

/* Adds `budget` with this metric and limit, and gives the limit; INT64_MAX if it is absent. */
int64_t budget_add(GArray *budgets, struct budget budget, enum metric metric, struct item limit);

#endif
