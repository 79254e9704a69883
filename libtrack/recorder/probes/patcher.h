/* Redirects the entries of a module's functions, which must not be running, to their hooks. */
#ifndef RECORDER_PROBES_PATCHER_H
#define RECORDER_PROBES_PATCHER_H

#include "recorder/probes/board.h"

/* Applies the plan's WIRE_METHOD_PATCH entries. Gives the stubs, to unmap with the module. */
struct address_range patcher_apply(const struct link_map *image, const struct wire_plan *plan);

#endif
