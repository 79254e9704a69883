/* Applies the checked events of one ring, which only its own earlier events explain. */
#ifndef COLLECTOR_LANE_H
#define COLLECTOR_LANE_H

#include "processes/processes.h"

struct lane;

/* `token` names the process that claimed the ring. The lane must be freed before that process. */
struct lane *lane_new(struct processes *processes, uint32_t token);
void lane_free(struct lane *lane);

/* Must announce each batch before lane_apply. Starts loading what its events will need. */
void lane_prefetch(struct lane *lane, const uint64_t *events, const uint64_t *end);

/* Applies the first event, and those after it up to the stamp `until`. Gives the next. */
const uint64_t *lane_apply(struct lane *lane, const uint64_t *events, const uint64_t *end,
                           uint64_t until);

void lane_lose_events(struct lane *lane);

#endif
