/* Keeps the collector's own work a small part of the run. */
#include "session/pace.h"

#include <glib.h>

enum {
    SHORTEST_NAP_NS = 50000,
    LONGEST_NAP_NS = 2000000,
    SHORTEST_TICK_NS = 10000000,
    COMMIT_INTERVAL_NS = 500000000,
    TICKS_PER_DOUBLING = 8,
    REST_PER_COST = 20,
};

/* Spinning on a ring's head would slow each write to it tenfold; a long nap lets it fill. */
int64_t pace_nap(struct pace *pace, double fullness)
{
    if (fullness > 1.0 / 8)
        pace->nap_ns /= 2;
    else if (fullness < 1.0 / 32)
        pace->nap_ns += pace->nap_ns / 2;
    pace->nap_ns = CLAMP(pace->nap_ns, SHORTEST_NAP_NS, LONGEST_NAP_NS);
    return fullness > 1.0 / 4 ? 0 : pace->nap_ns;
}

/* Ticks start out dense, so that a short run has a timeline too. */
void pace_ticked(struct pace *pace, int64_t now_ns, int64_t cost_ns, bool committed)
{
    int64_t rest = cost_ns * REST_PER_COST;
    if (committed)
        pace->next_commit_ns = now_ns + MAX(COMMIT_INTERVAL_NS, rest / 2);
    int64_t interval = CLAMP(now_ns / TICKS_PER_DOUBLING, SHORTEST_TICK_NS, COMMIT_INTERVAL_NS);
    pace->next_tick_ns = MIN(now_ns + MAX(interval, rest), pace->next_commit_ns);
}
