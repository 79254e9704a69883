/* The lineage of heap objects that have no annotations. */
#ifndef REPORT_LINEAGE_PLAIN_H
#define REPORT_LINEAGE_PLAIN_H

#include "commands/lineage/choice.h"

/* NULL if no snapshot has what was chosen. `at` is as typed, and `limit` counts paths. */
struct viz_node *plain_lineage(struct context *context, const struct choice *choice, const char *at,
                               unsigned limit, unsigned depth);

/* Whether any snapshot has it. */
bool plain_is_known(struct context *context, const struct choice *choice);

#endif
