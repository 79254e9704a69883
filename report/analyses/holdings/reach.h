/* What an object keeps alive, and the cycles that nothing else does. */
#ifndef REPORT_HOLDINGS_REACH_H
#define REPORT_HOLDINGS_REACH_H

#include "analyses/holdings/holdings.h"

/* Starts to load what the objects that come after `next` in a walk's queue hold. */
void reach_fetch_ahead(const struct holdings *holdings, const GArray *queue, unsigned next);

/* Marks an object and all that it keeps alive. `pending` is an array of uint32_t to work in. */
void reach_mark(const struct holdings *holdings, uint32_t object, bool *marks, GArray *pending);

typedef void (*cycle_visitor)(const GArray *members, void *data);

/*
 * Visits each cycle of unmarked objects that nothing outside it holds, and marks what it keeps.
 * Every holder of an unmarked object must be an unmarked object.
 */
void reach_cycles(const struct holdings *holdings, bool *marks, cycle_visitor visit, void *data);

#endif
