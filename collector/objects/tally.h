/* The evidence for inferred blame: counts by stack of the takes and releases that nothing pairs. */
#ifndef COLLECTOR_TALLY_H
#define COLLECTOR_TALLY_H

#include "objects/model.h"

struct balances *balances_new(void);
void balances_free(struct balances *balances);
void balances_store(struct objects *objects);

/* Starts afresh if the tally was closed. */
void tally_take(struct object *object, stack_id stack);
void tally_release(struct object *object, stack_id stack);

/* Whether all its takes are from one stack, and which. */
bool tally_only_take(const struct object *object, stack_id *stack);

/* Strikes one take that has found a holder after all; false if there is none. */
bool tally_strike(struct object *object, stack_id stack);

/*
 * No take is outstanding, so the tally becomes a balance row. Closing it again, after one more
 * release, corrects that row.
 */
void tally_close(struct objects *objects, struct object *object);

/* The column object.tally. */
const char *tally_pack(const struct objects *objects, const struct object *object, GString *list);

#endif
