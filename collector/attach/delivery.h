/* Gives a process a path to the recorder, although its user or its view of files may differ. */
#ifndef COLLECTOR_ATTACH_DELIVERY_H
#define COLLECTOR_ATTACH_DELIVERY_H

#include "attach/target.h"

struct delivery {
    char *path;   /* as the process sees it */
    char *folder; /* the name of one that was made for a copy, or NULL */
    int parent;   /* in which that lies */
};

bool delivery_begin(struct delivery *delivery, const struct target *target, const char *recorder,
                    GError **error);

/* Removes the copy. It may follow a failure, or come twice. */
void delivery_end(struct delivery *delivery);

#endif
