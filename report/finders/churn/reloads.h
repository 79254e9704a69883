/* Tells the reloads that are churn from those that come with each visit to a scene. */
#ifndef REPORT_CHURN_RELOADS_H
#define REPORT_CHURN_RELOADS_H

#include "analyses/waste/culprits.h"

/* An asset that was loaded again. */
struct reloading {
    const struct asset *asset;
    int64_t quick;      /* reloads after a short gap */
    int64_t quick_seen; /* those that have a stay of their own */
    int64_t needless;   /* of these, the ones that no new visit explains */
    int64_t shortest_gap, longest_gap;
    int64_t wasted_bytes, wasted_ns;
    bool is_churn;
};

/* Those that churn come first, and then those that waste the most. */
GArray *reloads_judge(const struct history *history);

/* The frames since its asset left memory; NEVER if this is no reload. */
int64_t reload_gap(const struct stay *stay);
bool reload_is_quick(const struct history *history, const struct stay *stay);

#endif
