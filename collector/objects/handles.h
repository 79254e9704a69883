/* The events of the handle table's handles. */
#ifndef COLLECTOR_HANDLES_H
#define COLLECTOR_HANDLES_H

#include "objects/model.h"

void handle_taken(struct objects *objects, const struct event *event);
void handle_released(struct objects *objects, const struct event *event);
void handle_bound(struct objects *objects, const struct event *event);
void handle_misused(struct objects *objects, const struct event *event);
GArray *released_handles_new(void);

#endif
