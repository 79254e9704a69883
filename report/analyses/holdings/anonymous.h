/* Gives references that no holder pairs the lines that inference finds for them. */
#ifndef REPORT_HOLDINGS_ANONYMOUS_H
#define REPORT_HOLDINGS_ANONYMOUS_H

#include "analyses/holdings/holdings.h"

struct anonymous *anonymous_new(struct holdings *holdings);

/* Takes an object whose holds are loaded, and its column `tally`, which may be NULL. */
void anonymous_add(struct anonymous *anonymous, uint32_t object, const char *tally);

/* Rewrites the holds, adds the inferred sources, and frees `anonymous`. */
void anonymous_finish(struct anonymous *anonymous);

#endif
