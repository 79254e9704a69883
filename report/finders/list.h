/*
 * Every finder, in the order in which they run. Each sees the findings of those before it, and
 * leaves to them what they explain. docs/internals/recipes.md shows how to add one.
 */
#ifndef REPORT_FINDERS_LIST_H
#define REPORT_FINDERS_LIST_H

#include "analyses/history/history.h"
#include "findings/finding.h"

/* These run once for each record. */
#define FINDERS(X)             \
    X(find_reference_mistakes) \
    X(find_reference_leaks)    \
    X(find_bad_frees)          \
    X(find_probed_piles)       \
    X(find_fragmentation)      \
    X(find_lost)               \
    X(find_stairs) /* after the other leaks, since it looks among their findings for its causes */

/* These run once for each process's history of assets and frames, also for the command named. */
#define WASTE_FINDERS(X)            \
    X(find_reload_churn, "churn")   \
    X(find_storms, "churn")         \
    X(find_bursts, "frames")        \
    X(find_duplicates, "churn")     \
    X(find_scene_overlap, "frames") \
    X(find_load_trouble, "churn")

/* These add no findings, but change what the others found. */
#define REVIEWERS(X)            \
    X(complete_probed_findings) \
    X(excuse_library_growth)    \
    X(excuse_system_programs)

#define X(function) void function(struct context *context, struct findings *findings);
FINDERS(X)
REVIEWERS(X)
#undef X

#define X(function, command) \
    void function(const struct history *history, struct findings *findings);
WASTE_FINDERS(X)
#undef X

/* Runs every finder, then suppresses, merges, signs and gathers causes. */
struct findings *findings_of(struct context *context);

/* Only runs them, so that the findings of several records can be settled together. */
void findings_search(struct findings *findings, struct context *context);

/* Runs the finders of waste that are listed for one command, or all of them for NULL. */
void findings_search_waste(struct findings *findings, const GPtrArray *histories,
                           const char *command);

#endif
