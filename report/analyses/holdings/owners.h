/*
 * Presumes an owner, by the names in stacks, for the references to which collector/ownership gave
 * none: the process was not scanned, or its heap did not tell.
 */
#ifndef REPORT_HOLDINGS_OWNERS_H
#define REPORT_HOLDINGS_OWNERS_H

#include "analyses/holdings/holdings.h"

void owners_presume(struct holdings *holdings);

#endif
