/* Gives references that no holder pairs the lines that inference finds for them. */
#ifndef REPORT_ANONYMOUS_H
#define REPORT_ANONYMOUS_H

#include "holdings/holdings.h"
#include "inference/inference.h"

struct anonymous *anonymous_new(struct holdings *holdings);

/* Takes an object whose holds are loaded, and its column `tally`, which may be NULL. */
void anonymous_add(struct anonymous *anonymous, uint32_t object, const char *tally);

/* Rewrites the holds, adds the inferred sources, and frees `anonymous`. */
void anonymous_finish(struct anonymous *anonymous);

/* Adds the balance rows of a type that sum to 0, or else those that sum to less, with their signs
 * swapped. */
void anonymous_load_balances(struct context *context, const char *type, bool over_released,
                             GPtrArray *tallies);

#endif
