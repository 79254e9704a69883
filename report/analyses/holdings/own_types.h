/* The type that debug information gives to an object which --refs could only name by guessing. */
#ifndef REPORT_HOLDINGS_OWN_TYPES_H
#define REPORT_HOLDINGS_OWN_TYPES_H

#include "analyses/holdings/holdings.h"

/* NULL if the object's type was stated, or no better one is known. */
const char *own_type_of(const struct holdings *holdings, uint32_t object);

#endif
