/* What was alive at a mark and has ended since, so that lineage can be shown at that mark. */
#ifndef COLLECTOR_OBJECT_PAST_H
#define COLLECTOR_OBJECT_PAST_H

#include "objects/model.h"

struct object_past *object_past_new(void);
void object_past_free(struct object_past *past);

/* The object has just ended; one of the references is about to. */
void object_past_add_object(struct objects *objects, struct object *object);
void object_past_add_reference(struct objects *objects, const struct reference *reference);

void object_past_store(struct objects *objects, const struct snapshot *snapshot);

#endif
