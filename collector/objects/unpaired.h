/* Releases and moves whose holder, if they name one, has taken nothing. */
#ifndef COLLECTOR_UNPAIRED_H
#define COLLECTOR_UNPAIRED_H

#include "objects/model.h"

/* The reference that it most likely means; NULL if the object has none to give. */
struct reference *unpaired_guess(struct objects *objects, const struct event *event);

/* Notes that a release used up another holder's reference, in case the count later falls short. */
void unpaired_remember(struct objects *objects, const struct reference *used, stack_id stack,
                       uint64_t holder);

/*
 * For an object that was taken after its end: an extra release in its `earlier` life, which may be
 * NULL, shows only when a true owner lets go.
 */
void unpaired_inherit_evidence(struct objects *objects, struct object *object,
                               struct object *earlier);

/* A release for which no reference is left: an over-release, unless a fork explains it. */
void unpaired_release_nothing(struct objects *objects, const struct event *event);

#endif
