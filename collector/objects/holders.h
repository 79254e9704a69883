/* Who holds references, and when each holder ends. */
#ifndef COLLECTOR_HOLDERS_H
#define COLLECTOR_HOLDERS_H

#include "objects/model.h"

/* The live holder of this name, which the caller must give a reference. NULL for the name 0. */
struct holder *holder_find(struct objects *objects, uint64_t name);

/* It has lost its last reference. */
void holder_emptied(struct objects *objects, struct holder *holder);

/* From now on its name means the object; or the object has been destroyed. */
void holder_object_began(struct objects *objects, struct object *object);
void holder_object_ended(struct objects *objects, struct object *object);

/* Marks it dead since `epoch`. Unless the process has ended, its name must be withdrawn first. */
void holder_dies(struct objects *objects, struct holder *holder, uint32_t epoch);

/* Says what an address lies in, and has the rows that mention it written again. */
void holder_locate(struct objects *objects, struct holder *holder, struct holder_place *place,
                   struct object *container);

static inline bool ended_since_take(const struct object *object, const struct holder *holder)
{
    return object && (int32_t)(object->extra->ended_serial - holder->serial) > 0;
}

#endif
