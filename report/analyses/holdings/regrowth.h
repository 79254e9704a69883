/* Gives the references that a growing container copied back to the line that put them in. */
#ifndef REPORT_HOLDINGS_REGROWTH_H
#define REPORT_HOLDINGS_REGROWTH_H

#include "analyses/holdings/holdings.h"

void regrowth_undo(struct holdings *holdings);

#endif
