/* The pictures and tables that a report's page has besides its findings. */
#ifndef REPORT_VIEWS_H
#define REPORT_VIEWS_H

#include "analyses/owners/snapshots.h"
#include "findings/finding.h"

/* Adds what `format` can show: every view to a page, the main charts to an image, or nothing. */
void views_show(struct context *context, const struct findings *findings,
                const struct viz_format *format, struct viz_node *document);

/* Only the lifecycle chart, and only to a page. */
void views_show_lifecycle(struct context *context, const struct viz_format *format,
                          struct viz_node *document);

/* Only the owners of the heap, opened on `first`. */
void views_show_owners(struct context *context, const struct heap_snapshot *first,
                       const struct viz_format *format, struct viz_node *document);

#endif
