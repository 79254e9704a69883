/* How the resident memory of the largest process changed, part by part. */
#ifndef REPORT_DIFF_RESIDENT_H
#define REPORT_DIFF_RESIDENT_H

#include "commands/diff/tables.h"

void diff_resident(const struct comparison *comparison, struct viz_node *document);

#endif
