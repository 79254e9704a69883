/* The latest takes, releases and moves of one object. */
#ifndef COLLECTOR_CALLS_H
#define COLLECTOR_CALLS_H

#include "objects/model.h"

void calls_add(struct objects *objects, struct object *object, enum call_action action,
               stack_id stack, uint64_t holder);

/* Replaces the object's calls with a copy of the other's. */
void calls_inherit(struct object *object, const struct object *other);

/* The stack of the latest such call by `holder`, if that is still known. */
bool calls_find(const struct object *object, enum call_action action, uint64_t holder,
                stack_id *stack);

/* Whether the latest call was a take without a holder, and its stack. */
bool calls_ends_with_take(const struct object *object, stack_id *stack);

/* The column object.history. */
const char *calls_pack(const struct objects *objects, const struct object *object, GString *list);

#endif
