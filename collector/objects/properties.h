/* The events that say something about a live object: its size, key, state, parent and use. */
#ifndef COLLECTOR_PROPERTIES_H
#define COLLECTOR_PROPERTIES_H

#include "objects/model.h"

void object_set_property(struct objects *objects, const struct event *event);

#endif
