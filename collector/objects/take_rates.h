/* How often each stack takes each asset in one frame. */
#ifndef COLLECTOR_TAKE_RATES_H
#define COLLECTOR_TAKE_RATES_H

#include "state/process.h"

struct asset_totals;

struct take_rates *take_rates_new(struct process *process);
void take_rates_free(struct take_rates *rates);
void take_rates_count(struct take_rates *rates, const struct asset_totals *asset, stack_id stack);
void take_rates_store(struct take_rates *rates);

/* Judges the latest frame if it has ended. Call it before counting a release. */
void take_rates_settle(struct take_rates *rates);

#endif
