/* The patches for counts that are changed in line. */
#ifndef COLLECTOR_PROBES_PLAN_UPDATES_H
#define COLLECTOR_PROBES_PLAN_UPDATES_H

#include "probes/model.h"
#include "symbols/elf_file.h"

/* Adds them to `patches`, around those that are there. Each one's symbol is its function's name. */
void plan_updates(struct probes *probes, const struct probed_module *module,
                  const struct elf_file *file, bool can_patch, GArray *patches);

#endif
