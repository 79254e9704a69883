/* What each cause keeps alive. */
#ifndef REPORT_HOLDINGS_PINS_H
#define REPORT_HOLDINGS_PINS_H

#include "analyses/holdings/causes.h"

/* Fills in `pinned`, `bytes`, `sources` and `places` of each. */
void pins_follow(const struct holdings *holdings, const GPtrArray *causes, const bool *is_kept);

#endif
