/* When the collector naps, takes a tick snapshot and commits. */
#ifndef COLLECTOR_PACE_H
#define COLLECTOR_PACE_H

#include <stdbool.h>
#include <stdint.h>

/* Starts out zero. Times are the run's. */
struct pace {
    int64_t nap_ns;
    int64_t next_tick_ns, next_commit_ns;
};

/* How long to sleep after a round that found the fullest ring this full, from 0 to 1. */
int64_t pace_nap(struct pace *pace, double fullness);

void pace_ticked(struct pace *pace, int64_t now_ns, int64_t cost_ns, bool committed);

#endif
