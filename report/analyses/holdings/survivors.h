/* For other analyses: who holds what is left of an object_site. */
#ifndef REPORT_HOLDINGS_SURVIVORS_H
#define REPORT_HOLDINGS_SURVIVORS_H

#include "findings/finding.h"

#define AT_THE_END (-1)

/* Adds to `list` their main holders at the mark that closes `epoch`. */
void survivors_show_holders(struct context *context, int64_t site, int64_t epoch,
                            struct viz_node *list);

#endif
