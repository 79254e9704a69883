/*
 * Shows settled findings as the causes that the heap snapshots see behind them.
 *
 * Snapshots are taken only when they are affordable, so no verdict may rest on one. Signatures,
 * suppressions, severities and baselines therefore apply to the findings as they were settled,
 * which then become the parts of a cause. docs/internals/causes.md explains the method.
 */
#ifndef REPORT_CAUSES_CAUSES_H
#define REPORT_CAUSES_CAUSES_H

#include "findings/finding.h"

/* Replaces findings by their causes. The gate calls it once it has decided their outcomes. */
void causes_gather(struct findings *findings);

#endif
