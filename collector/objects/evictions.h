/* Cycles that end only because their handle table is freed. */
#ifndef COLLECTOR_OBJECTS_EVICTIONS_H
#define COLLECTOR_OBJECTS_EVICTIONS_H

#include "objects/model.h"

/* For an object that is about to be destroyed although it has references. */
void eviction_judge(struct objects *objects, struct object *object, stack_id stack);

void data_owners_free(struct data_owners *owners);

#endif
