/* Groups of lines whose takes and releases balance in every row, and so clear each other. */
#ifndef REPORT_INFERENCE_GROUPS_H
#define REPORT_INFERENCE_GROUPS_H

#include "inference/kinship.h"

/* Weights are natural logarithms of odds: how much likelier than chance it is a true group. */
struct group {
    struct column_set columns;
    unsigned size;
    double weight;
    double kinship; /* the part of the weight that only names and places give */
};

struct search {
    const struct table *table;
    const struct kinship *kinship;
    struct column_set closed; /* columns that are no longer considered */
    GArray *groups;           /* struct group, best first; they overlap */

    /* NULL asks for groups that balance. Otherwise they leak, in each row at most this much. */
    const int64_t *allowance;
};

/* Fills `groups`. Without an allowance, groups beyond doubt are closed instead of listed. */
void groups_search(struct search *search);

#endif
