/* Which objects `track lineage` shows, and at which moment. */
#ifndef REPORT_LINEAGE_CHOICE_H
#define REPORT_LINEAGE_CHOICE_H

#include "holdings/holdings.h"

/* Each may be NULL. With none, the objects of every finding are chosen. */
struct choice {
    const char *key, *type; /* texts or patterns */
    const char *finding;    /* a number in the report's order, or a signature */
};

/* "NAME" is the last mark or cycle of that name, and "NAME#2" the second. */
bool choose_moment(struct context *context, const char *mark, struct moment *moment,
                   GError **error);

/* Gives the indexes of that moment's objects in order, or NULL if the choice names what does not
 * exist. */
GArray *choose_objects(struct context *context, struct moment moment, const struct choice *choice,
                       GError **error);

#endif
