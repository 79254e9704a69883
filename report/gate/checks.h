/* What the gate asks of the runs themselves, apart from findings and budgets. */
#ifndef REPORT_CHECKS_H
#define REPORT_CHECKS_H

#include "findings/finding.h"

/* Each adds a check to `checks` if something is wrong with the record, and gives whether it did. */
bool check_gaps(struct context *context, const char *name, struct viz_node *checks);
bool check_ending(struct context *context, const char *name, struct viz_node *checks);

/* For the record that `findings` searched last. */
void check_requirements(const struct findings *findings, const char *name, struct viz_node *checks);

/* The worst outcome of the checks. */
enum viz_outcome checks_outcome(const struct viz_node *checks);

#endif
