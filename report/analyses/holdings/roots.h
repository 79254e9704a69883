/* Finds what is left over for no other reason than itself. All else is only pinned by these. */
#ifndef REPORT_HOLDINGS_ROOTS_H
#define REPORT_HOLDINGS_ROOTS_H

#include "analyses/holdings/holdings.h"

struct root {
    enum kind kind;
    enum viz_severity severity;
    uint32_t source;
    uint32_t object;
    uint32_t hold; /* NO_INDEX for an object that has no references, or is on a cycle */
    bool piles_up, is_presumed;
};

static inline int64_t root_amount(const struct holdings *holdings, const struct root *root)
{
    return root->hold == NO_INDEX ? 1 : hold_at(holdings, root->hold)->count;
}

/* Gives an array of struct root, and marks in `is_kept` the objects that are alive on purpose. */
GArray *roots_find(const struct holdings *holdings, bool *is_kept);

#endif
