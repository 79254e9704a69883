/* The owners of the heap that grew between two sides. */
#ifndef REPORT_DIFF_OWNERS_H
#define REPORT_DIFF_OWNERS_H

#include "commands/diff/tables.h"

void diff_owners(const struct comparison *comparison, struct viz_node *document);

#endif
