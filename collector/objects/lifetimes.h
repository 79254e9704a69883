/* Which object a name means, and how long each is remembered. */
#ifndef COLLECTOR_LIFETIMES_H
#define COLLECTOR_LIFETIMES_H

#include "objects/model.h"

void object_create(struct objects *objects, const struct event *event);
void object_destroy(struct objects *objects, const struct event *event);

/* The live object of this name, standing in for it if it was never created. */
struct object *object_referenced(struct objects *objects, const struct event *event);

/* The same for a parent. The caller becomes one of its users. NULL for the name 0. */
struct object *object_named(struct objects *objects, uint64_t name);

void object_set_parent(struct objects *objects, struct object *object, uint64_t parent);

/* Its last reference went at `stack`. The object may be gone afterwards. */
void object_emptied(struct objects *objects, struct object *object, stack_id stack);

/* A user keeps the object, and its row, past its end. Both take NULL. */
struct object *object_use(struct object *object);
void object_unuse(struct objects *objects, struct object *object);

/* Counts a wrong call; `object` may be NULL. */
void object_misused(struct objects *objects, enum misuse_kind kind, const struct object *object,
                    stack_id stack, stack_id ended, stack_id origin);

/* Reports an object that was taken after its destruction, once no creation can explain that. */
void object_judge_revival(struct objects *objects, struct object *object);

/* Frees what the object owns, but not the object. */
void object_free_parts(void *object);

/* Reports a call on an object that ended too long ago to be `recent`. False if there was none. */
bool object_misused_late(struct objects *objects, enum misuse_kind kind, const struct event *event);

#endif
