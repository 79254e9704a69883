/* Pool blocks and mappings that no pointer reaches: `lost` where that is likely, or else a note. */
#ifndef REPORT_STRAYS_H
#define REPORT_STRAYS_H

#include "findings/finding.h"

void find_strays(struct context *context, struct findings *findings);

#endif
