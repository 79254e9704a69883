/* Whether the probes saw all that they were meant to. */
#ifndef COLLECTOR_PROBE_COVERAGE_H
#define COLLECTOR_PROBE_COVERAGE_H

#include "probes/model.h"

/* Marks as unsound the types whose objects were seen, but not all the ways to let them go. */
void coverage_check_types(struct probes *probes);

#endif
