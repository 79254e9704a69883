/* The sizes of objects that have parts, such as the levels and faces of a texture. */
#ifndef COLLECTOR_PROBE_SIZES_H
#define COLLECTOR_PROBE_SIZES_H

#include "probes/calls.h"

/* For a create whose rule describes an image. */
uint64_t sizes_of_new_image(const struct probed_call *call);

/* Applies a resize to the call's object, and gives the sum of its parts. */
uint64_t sizes_resize(const struct probed_call *call);

#endif
