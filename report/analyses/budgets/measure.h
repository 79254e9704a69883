/* The figure that a budget limits, in one record. */
#ifndef REPORT_MEASURE_H
#define REPORT_MEASURE_H

#include "config/policy/policy.h"

enum measure_state { MEASURE_IMPOSSIBLE, MEASURE_NO_MATCH, MEASURE_KNOWN };

/* Processes and spaces overlap, so the largest speaks for all. */
struct reading {
    enum measure_state state;
    int64_t least, most; /* they differ where the record only bounds a peak */
    const char *space;   /* what was counted, or NULL */
    const char *why;     /* it is impossible */
};

/* Keeps the larger. Ignores a damaged process, and scales sampled objects. */
void measure_offer(struct reading *reading, const struct context *context, uint32_t process,
                   enum space space, int64_t least, int64_t most);

bool measure_includes(const struct budget *budget, enum space space);

/* Peak, final and growth, from the sites. */
struct reading measure_sites(struct context *context, const struct budget *budget);

/*
 * A peak or the most births in a frame, from the groups that the collector follows. False if the
 * selector is not a set of such groups.
 */
bool measure_groups(struct context *context, const struct budget *budget, struct reading *reading);

struct reading measure_budget(struct context *context, const struct budget *budget);

#endif
