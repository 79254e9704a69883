/*
 * Tells a leaked object from those that it holds, as a node does its children, where no call names
 * a holder. Judged alike, the children would blame the line that attached or created them.
 */
#ifndef REPORT_HOLDINGS_MEMBERS_H
#define REPORT_HOLDINGS_MEMBERS_H

#include "analyses/holdings/holdings.h"
#include "analyses/holdings/population.h"

/* Sets the `holder` of each member among `survivors`, which are in the order of their objects. */
void members_find(const struct holdings *holdings, GArray *survivors);

#endif
