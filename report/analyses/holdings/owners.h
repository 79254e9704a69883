/* Presumes an owner for references whose holder the program did not name as an object. */
#ifndef REPORT_HOLDINGS_OWNERS_H
#define REPORT_HOLDINGS_OWNERS_H

#include "analyses/holdings/holdings.h"

void owners_presume(struct holdings *holdings);

#endif
