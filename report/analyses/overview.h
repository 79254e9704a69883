/* What every reader of a record should know first: how it ended and what was not seen. */
#ifndef REPORT_OVERVIEW_H
#define REPORT_OVERVIEW_H

#include "core/context.h"

/* Why the record is incomplete, as strings; none if it is complete. */
GPtrArray *overview_gaps(struct context *context);

/* Sentences on what a cheaper level of recording left out, and the collector's notes. */
GPtrArray *overview_sampling(const struct context *context);
GPtrArray *overview_notes(struct context *context);

/* "12,000 allocations, peak heap 3 MiB, 40 KiB live at the end". */
char *overview_totals(struct context *context);

/* How much an attached process had before, or NULL for any other run. */
char *overview_older(struct context *context);

/* "exited with status 1", "was killed by signal 11 (Segmentation fault) in f (a.c:3)". */
char *overview_ending(struct context *context, const struct process_info *process);

/* It was killed, or its status is not zero. */
bool overview_has_failed(const struct process_info *process);

/*
 * Adds the run's fields to `section`. The brief form, for commands that show one analysis, has
 * only the gaps and says what is an estimate. `notes` may be NULL. Gives whether the record is
 * complete.
 */
bool overview_show(struct context *context, const GPtrArray *notes, struct viz_node *section);
bool overview_show_brief(struct context *context, struct viz_node *section);

#endif
