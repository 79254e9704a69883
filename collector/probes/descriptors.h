/* Checks the descriptors that a probe has followed against the kernel's list. */
#ifndef COLLECTOR_PROBE_DESCRIPTORS_H
#define COLLECTOR_PROBE_DESCRIPTORS_H

#include "probes/model.h"

/* Takes WIRE_PROBE_DESCRIPTOR. */
void descriptors_apply(struct probed *probed, const struct event *event);

#endif
