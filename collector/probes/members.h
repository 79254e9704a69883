/* Handles that end with their owner, such as a pool's descriptor sets or a renderer's textures. */
#ifndef COLLECTOR_PROBE_MEMBERS_H
#define COLLECTOR_PROBE_MEMBERS_H

#include "probes/calls.h"

struct members *members_new(void);
void members_free(struct members *members);

/* These two ignore an object whose type has no "clear". */
void members_add(struct probed *probed, struct probed_object *object,
                 const struct probed_call *call);
void members_remove(struct probed *probed, const struct probed_object *object);

void members_clear(struct probed *probed, const struct probed_call *call);

/* At exit: ends the handles that may remain, and stores the piles that owners were left with. */
void members_finish(struct probed *probed);

#endif
