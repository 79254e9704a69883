/* Releases without a holder that found no reference left. */
#ifndef REPORT_REFERENCES_EXTRA_RELEASES_H
#define REPORT_REFERENCES_EXTRA_RELEASES_H

#include "findings/finding.h"

void find_extra_releases(struct context *context, struct findings *findings);

#endif
