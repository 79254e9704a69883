/* Keeps the snapshots of a long run within bounds. docs/internals/bounds.md says what is lost. */
#ifndef COLLECTOR_THINNING_H
#define COLLECTOR_THINNING_H

#include "state/run.h"

/* Call between snapshots. It does nothing, cheaply, until the record has grown large. */
void thinning_check(struct run *run);
void thinning_free(struct thinning *thinning); /* or NULL */

#endif
