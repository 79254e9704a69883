/*
 * A group is a set of columns whose takes and releases cancel in every row, such as {spawn, clone |
 * despawn}. Its lines are thereby "cleared". A leaking group cancels only in the healthy rows.
 */
#ifndef REPORT_INFERENCE_GROUPS_H
#define REPORT_INFERENCE_GROUPS_H

#include "analyses/inference/similarity.h"

struct group {
    struct column_set columns;
    unsigned size;
    double weight;     /* the odds that it is no coincidence; see weights.c */
    double similarity; /* the part of the weight that only names and places give */
};

struct search {
    const struct table *table;
    const struct similarity *similarity;
    struct column_set closed; /* in groups beyond doubt, and no longer searched */
    GArray *groups;           /* struct group, best first; they overlap */

    /* NULL asks for groups that balance. Otherwise they leak, in each row at most this much. */
    const int64_t *max_surplus;
};

/* Fills `groups`. Without max_surplus, groups beyond doubt are closed instead of listed. */
void groups_search(struct search *search);

#endif
