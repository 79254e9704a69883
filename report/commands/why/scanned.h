/* What a record without heap snapshots knows: the root that the scan found for each site. */
#ifndef REPORT_WHY_SCANNED_H
#define REPORT_WHY_SCANNED_H

#include "core/context.h"

/* Why the record has no snapshot, as a sentence without its full stop. */
const char *scanned_why_no_more(struct context *context);

/* `line` is FILE:LINE and `mark` a name; either may be NULL. Gives how many rows there are. */
int64_t scanned_show(struct context *context, const char *line, const char *mark, unsigned limit,
                     struct viz_node *parent, struct viz_node *owners);

#endif
