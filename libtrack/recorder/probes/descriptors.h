/* The kernel's own account of the open descriptors, to check a probe against. */
#ifndef RECORDER_PROBES_DESCRIPTORS_H
#define RECORDER_PROBES_DESCRIPTORS_H

#include "wire/probe.h"

void descriptors_list(enum wire_listing listing);

#endif
