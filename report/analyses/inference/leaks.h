/* Divides the surplus of a table into leaks, and ranks the suspects of each. */
#ifndef REPORT_INFERENCE_LEAKS_H
#define REPORT_INFERENCE_LEAKS_H

#include "analyses/inference/table.h"

struct leak {
    struct blame blame;
    struct column_set group;   /* their sum in a tally is what leaked there, at most */
    struct column_set suspect; /* the takes that are blamed */
};

/* Gives an array of struct leak. The caller frees each one's suspects. */
GArray *leaks_find(const struct table *table);

#endif
