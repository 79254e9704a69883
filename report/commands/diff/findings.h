/* The findings that one run has and the other has not. */
#ifndef REPORT_DIFF_FINDINGS_H
#define REPORT_DIFF_FINDINGS_H

#include "core/context.h"

struct findings_change {
    char *tally; /* "1 new, 2 fixed, 0 changed and 3 unchanged"; NULL for one record */
    enum viz_emphasis emphasis; /* whether that is good or bad news */
};

/* Adds the lists. The caller frees the tally. */
struct findings_change diff_findings(struct context *before, struct context *after,
                                     struct viz_node *document);

#endif
