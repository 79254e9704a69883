/* Every analysis that adds findings to the report. report/finders.c lists them. */
#ifndef REPORT_FINDERS_H
#define REPORT_FINDERS_H

#include "findings/finding.h"

void find_reference_mistakes(struct context *context, struct findings *findings);
void find_reference_leaks(struct context *context, struct findings *findings);
void find_bad_frees(struct context *context, struct findings *findings);
void find_lost(struct context *context, struct findings *findings);
void find_stairs(struct context *context, struct findings *findings);

/* These add none, but change what the others found. */
void complete_probed_findings(struct context *context, struct findings *findings);
void excuse_library_growth(struct context *context, struct findings *findings);
void excuse_system_programs(struct context *context, struct findings *findings);

#endif
