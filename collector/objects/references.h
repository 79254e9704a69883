/* Takes, releases and moves, with a holder or without. */
#ifndef COLLECTOR_REFERENCES_H
#define COLLECTOR_REFERENCES_H

#include "objects/ledger.h"

void reference_take(struct objects *objects, const struct event *event);
void reference_release(struct objects *objects, const struct event *event);
void reference_move(struct objects *objects, const struct event *event);

/* What handles share with other references. `take` needs its object, holder, pairing and pair. */
void reference_begin(struct objects *objects, struct take *take, const struct event *event);
void reference_end(struct objects *objects, struct reference *reference, stack_id stack,
                   uint64_t holder);
void reference_hand_over(struct objects *objects, struct reference *reference, uint64_t to,
                         stack_id stack);

#endif
