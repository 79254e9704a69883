/* The tables of what changed between two sides. */
#ifndef REPORT_DIFF_TABLES_H
#define REPORT_DIFF_TABLES_H

#include "commands/diff/pairs.h"

struct comparison {
    struct side *sides[SIDES];
    bool of_whole_runs;
    unsigned limit;
};

/* Gives how many sites changed, whatever the limit. */
int64_t tables_show(const struct comparison *comparison, struct viz_node *document);

#endif
