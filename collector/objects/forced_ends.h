/* What an object keeps alive at the moment when it is destroyed although it is still held. */
#ifndef COLLECTOR_FORCED_ENDS_H
#define COLLECTOR_FORCED_ENDS_H

#include "objects/model.h"

void forced_end_note(struct objects *objects, struct object *object);

/* These go with the object's own row. */
void forced_end_store(struct objects *objects, const struct object *object);
void forced_end_forget(struct objects *objects, struct object *object);

#endif
