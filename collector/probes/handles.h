/* Creates and binds handles and descriptors. */
#ifndef COLLECTOR_PROBE_HANDLES_H
#define COLLECTOR_PROBE_HANDLES_H

#include "probes/calls.h"

void handles_create(struct probed *probed, struct probed_call *call);

/* For a resize of a name that the program chose itself. Sets the call's object if it can. */
void handles_create_implicitly(struct probed *probed, struct probed_call *call, uint64_t slot);

void handles_bind(struct probed *probed, struct probed_call *call);

/* The handle in this slot of the call's unit, or 0. */
uint64_t handles_bound(const struct probed *probed, const struct probed_call *call, uint64_t slot);

#endif
