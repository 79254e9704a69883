/* Matches what two sides hold. */
#ifndef REPORT_DIFF_PAIRS_H
#define REPORT_DIFF_PAIRS_H

#include "commands/diff/side.h"

enum { BEFORE, AFTER, SIDES };

struct pair {
    enum space space;
    const char *name;
    struct figures figures[SIDES];
    /* Of a pair of sites; NULL on a side that lacks it. */
    const struct viz_frame *sites[SIDES];
    const struct viz_stack *stack; /* the one that changed most */
    double stack_weight;
};

enum pair_by { BY_SPACE, BY_TYPE, BY_POOL, BY_TAG };

/* These give arrays of struct pair, the largest change first. */
GPtrArray *pairs_by_name(struct side *const *sides, enum pair_by pairing);
GPtrArray *pairs_by_site(struct side *const *sides);

struct figures pair_change(const struct pair *pair);
bool pair_has_changed(const struct pair *pair);

/* For ranking: a change in what is live counts far more than one in the traffic. */
double pair_weight(const struct pair *pair);
void pairs_sort(GPtrArray *pairs);

/* The pair under `key`, which the table takes. A new one is also added to `pairs`. */
struct pair *pair_for(GHashTable *by_key, GPtrArray *pairs, char *key, enum space space,
                      const char *name);

/* Only pool blocks have a pool, and only objects and references a type. */
#endif
