/*
 * Which snapshots of owners are taken. Those that nobody asked for get a share of the run's time.
 * Their cost is estimated from the heap's size, so that a busy machine makes the same choice.
 */
#ifndef COLLECTOR_ALLOWANCE_H
#define COLLECTOR_ALLOWANCE_H

#include "state/process.h"

/* Whether one is due now; if so, it is charged for. `has_losses` is about a scan at the end. */
bool allowance_take(struct process *process, enum heap_moment moment, bool has_losses);

#endif
