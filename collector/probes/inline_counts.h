/* What it means when a hooked instruction changes a word of the heap. */
#ifndef COLLECTOR_PROBES_INLINE_COUNTS_H
#define COLLECTOR_PROBES_INLINE_COUNTS_H

#include "probes/model.h"

/* Takes a WIRE_PROBE of a PROBE_UPDATE rule. */
void inline_counts_apply(struct probed *probed, const struct probe_rule *rule,
                         const struct event *event);

#endif
