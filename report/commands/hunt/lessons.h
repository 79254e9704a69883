/* What each run of a hunt teaches about the next. */
#ifndef REPORT_HUNT_LESSONS_H
#define REPORT_HUNT_LESSONS_H

#include "findings/finding.h"

struct outcome {
    unsigned leaks;   /* findings of the user's that are errors or warnings */
    unsigned counted; /* those of them that are about references */
    unsigned open;    /* those for which a count might tell more */
    bool grows;       /* some of what leaks is not lost */
};

struct outcome lessons_outcome(struct context *context, const struct findings *findings);

/* The first gap of a record if an earlier one has none; or NULL. */
const char *lessons_new_gap(struct context *later, struct context *earlier);

/* " --probe NAME" for each built-in probe whose functions were found. */
GString *lessons_probe_options(struct context *context);

/* The names of the system's libraries that allocated what leaks, unless such a probe has them. */
GPtrArray *lessons_libraries(struct context *context, const struct findings *findings);

/* A probe file for the survey, as text. */
char *lessons_survey(const GPtrArray *libraries);

/* From the survey's record: a probe file for the counts of what leaks, or NULL. Fills `types`. */
char *lessons_counts(struct context *context, bool with_growth, const GPtrArray *libraries,
                     GString *types);

#endif
