/* The numbers that analyses decide by. Users set them with --set NAME=VALUE or in the policy. */
#ifndef REPORT_THRESHOLDS_H
#define REPORT_THRESHOLDS_H

#include "input/quantity.h"

/* X(id, name, unit, default, meaning). docs/findings.md lists each one; a test checks that. */
#define THRESHOLDS(X)                                                        \
    X(BASELINE_COUNT_TOLERANCE, "baseline.count_tolerance", UNIT_SHARE, 0,   \
      "How far a finding's count may exceed the baseline's")                 \
    X(BASELINE_BYTES_TOLERANCE, "baseline.bytes_tolerance", UNIT_SHARE, 0.1, \
      "How far a finding's bytes may exceed the baseline's")                 \
    X(BUDGET_MIN_CYCLES, "budget.min_cycles", UNIT_COUNT, 5,                 \
      "The cycle marks of one name that growth_per_cycle needs; at least 3") \
    X(SITE_MAX_HELPERS, "site.max_helpers", UNIT_COUNT, 6,                   \
      "The most layers of shared helpers that the choice of a site skips")

enum threshold {
#define X(id, name, unit, fallback, meaning) THRESHOLD_##id,
    THRESHOLDS(X)
#undef X
        THRESHOLD_LIMIT
};

struct threshold_info {
    const char *name;
    enum unit unit;
    double fallback;
    const char *meaning;
};

extern const struct threshold_info threshold_table[THRESHOLD_LIMIT];

bool threshold_by_name(const char *name, enum threshold *threshold, GError **error);

#endif
