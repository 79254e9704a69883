/* Checks the descriptors that a probe has followed against the kernel's list. */
#ifndef COLLECTOR_PROBE_DESCRIPTORS_H
#define COLLECTOR_PROBE_DESCRIPTORS_H

#include "probes/model.h"

/* Takes WIRE_PROBE_DESCRIPTOR. */
void descriptors_apply(struct probed *probed, const struct event *event);

/* Raises the descriptor_end of the probes. */
void descriptors_note_open(struct probes *probes, uint64_t descriptor);

#endif
