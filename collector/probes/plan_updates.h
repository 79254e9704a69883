/* Plans the patches for counts that are changed in line, in one module. */
#ifndef COLLECTOR_PROBES_PLAN_UPDATES_H
#define COLLECTOR_PROBES_PLAN_UPDATES_H

#include "probes/model.h"
#include "symbols/elf_file.h"

struct update_plan *update_plan_new(struct probes *probes, const struct elf_file *file);

/* Chooses the updates that the probes' `counts` ask for. */
void update_plan_counts(struct update_plan *plan, const struct probed_module *module,
                        bool can_patch);

/*
 * Chooses the updates inside the take and release functions of a type, wherever they were inlined.
 * False, and nothing is chosen, unless it finds both kinds.
 */
bool update_plan_inlined(struct update_plan *plan, const struct probe_type *type);

/* Appends patches that keep clear of the earlier ones, and frees the plan. */
void update_plan_finish(struct update_plan *plan, GArray *patches);

#endif
