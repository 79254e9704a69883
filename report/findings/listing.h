/* The lists of findings in a document, and the line that sums them up. */
#ifndef REPORT_FINDINGS_LISTING_H
#define REPORT_FINDINGS_LISTING_H

#include "findings/finding.h"

void findings_show(const struct findings *findings, struct viz_node *document);
void findings_show_suppressed(const struct findings *findings, struct viz_node *document);

/* It calls only a complete record clean. */
void findings_show_verdict(const struct findings *findings, bool complete,
                           struct viz_node *document);

#endif
