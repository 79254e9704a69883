/* Releases and moves whose holder, if they name one, has taken nothing. */
#ifndef COLLECTOR_UNPAIRED_H
#define COLLECTOR_UNPAIRED_H

#include "objects/model.h"

/* The reference that it most likely means; NULL if the object has none to give. */
struct reference *unpaired_guess(struct objects *objects, const struct event *event);

/* If the count later falls short, a holder that released twice is the likeliest cause. */
void unpaired_remember_stray(const struct reference *used, stack_id stack, uint64_t holder);

/* A release for which no reference is left: an over-release, unless a fork explains it. */
void unpaired_release_nothing(struct objects *objects, const struct event *event);

#endif
