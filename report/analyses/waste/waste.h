/* What the finders of waste, as opposed to leaks, have in common. */
#ifndef REPORT_WASTE_WASTE_H
#define REPORT_WASTE_WASTE_H

#include "analyses/waste/culprits.h"
#include "core/tables.h"

enum { EVIDENCE_ROWS = 10 };

#define KIND_BIT(kind) (1U << (kind))

/* Lists the cases of a finding. People are spared a table of one, which its message has said. */
static inline struct viz_node *evidence_table(struct viz_node *details, const char *key,
                                              const struct viz_column *columns, unsigned cases)
{
    return table_for(cases > 1 ? FOR_BOTH : FOR_PROGRAMS, details, key, NULL, columns);
}

/* Folds `effect` into an earlier finding of one of `kinds` whose call led to it. */
void waste_fold(struct findings *findings, const struct finding *effect, unsigned kinds);

/*
 * Folds `effect` into a leak of objects of its type. If there is none, but what it is about was
 * never torn down, a leak of another type is taken to pin it.
 */
void waste_fold_into_leak(struct findings *findings, const struct finding *effect,
                          bool outlived_teardown);

#endif
