/* A lane starts with a small memo and a small part of its ring, which grow as they fill up. */
#ifndef RECORDER_GROWTH_H
#define RECORDER_GROWTH_H

#include "recorder/lane.h"

/* After the lane has got another mapping of its ring. */
void growth_set_ring(struct lane *lane, struct wire_ring *ring, size_t bytes);

/* False if the ring stays as it is. Keeps errno. */
bool growth_widen_ring(struct lane *lane);

/* Empties a full memo, and enlarges it if there is room. Keeps errno. */
void growth_renew_memo(struct lane *lane);

#endif
