/* The findings that one run has and the other has not. */
#ifndef REPORT_DIFF_FINDINGS_H
#define REPORT_DIFF_FINDINGS_H

#include "core/context.h"

/* Adds the lists, and gives "1 new, 2 fixed, 0 changed and 3 unchanged"; NULL for one record. */
char *diff_findings(struct context *before, struct context *after, struct viz_node *document);

#endif
