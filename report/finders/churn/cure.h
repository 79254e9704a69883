/* Replays a run as if assets had stayed in memory for longer. */
#ifndef REPORT_CHURN_CURE_H
#define REPORT_CHURN_CURE_H

#include "finders/churn/reloads.h"

struct cure {
    int64_t saved_reloads, saved_bytes, added_peak_bytes;
};

/* Each of `assets` stays `frames` longer after each of its unloads; NEVER pins it. */
struct cure cure_replay(const struct history *history, const GPtrArray *assets, int64_t frames);

#endif
