/* Which objects `track lineage` shows, and at which moment. */
#ifndef REPORT_LINEAGE_CHOICE_H
#define REPORT_LINEAGE_CHOICE_H

#include "analyses/holdings/holdings.h"
#include "core/marks.h"

/* Each may be NULL. With none, the objects of every finding are chosen. */
struct choice {
    const char *key, *type; /* texts or patterns */
    const char *finding;    /* a number in the report's order, a kind or a signature */
};

/*
 * Gives the indexes of the chosen objects in the holdings of `moment`, or NULL if the choice names
 * what does not exist. Of several processes that have the mark, the first with any is taken.
 */
GArray *choose_objects(struct context *context, const struct named_moment *named,
                       const struct choice *choice, struct moment *moment, GError **error);

/* Those that `name` stands for, as choice.finding; with NULL all but the notes. */
GPtrArray *choice_findings(const struct findings *findings, const char *name);

#endif
