/* Holds records to the policy's budgets. */
#ifndef REPORT_BUDGETS_H
#define REPORT_BUDGETS_H

#include "core/context.h"

/* Adds one check for each budget, about the record that comes closest to it. */
void budgets_check(const GPtrArray *contexts, struct viz_node *checks);

#endif
