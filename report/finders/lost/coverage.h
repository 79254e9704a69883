/* Whether a run allows the claim that no block was lost. */
#ifndef REPORT_COVERAGE_H
#define REPORT_COVERAGE_H

#include "findings/finding.h"

/* Marks `lost` as checked or gives the reason why not, with a note if the user chose that. */
void coverage_say(struct context *context, struct findings *findings);

#endif
