/* Chooses the lines that findings name, above the helpers that innocent callers use too. */
#ifndef REPORT_HOLDINGS_LINES_H
#define REPORT_HOLDINGS_LINES_H

#include "analyses/holdings/causes.h"

/* Sets the line of each root's source. Gives, for each source, how much of it the roots are. */
int64_t *lines_choose(const struct holdings *holdings, const GArray *roots);

/* Sets the totals and the usual release of each cause's line. */
void lines_measure(const struct holdings *holdings, const GPtrArray *causes);

#endif
