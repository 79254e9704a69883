/* A member is a source during the search, with its own verdict and what became of its blocks. */
#ifndef REPORT_STAIRS_MEMBERS_H
#define REPORT_STAIRS_MEMBERS_H

#include "finders/stairs/stairs.h"

/* Stacks that are alike for so many lines, from the allocation outward, are not told apart. */
enum { MEMBER_LINES = 8 };

/* What became of the things of one cycle: some ended, or some were kept from that third on. */
enum fate { FATE_ENDED, FATE_KEPT_EARLY, FATE_KEPT_MIDWAY, FATE_KEPT_LATE, FATES };

struct member {
    const struct stair_source *source;
    const struct viz_stack *stack;
    const struct viz_frame *lines[MEMBER_LINES]; /* NULL past the stack's end */
    enum strength alone;                         /* its verdict, before it is summed with others */
    bool has_step;
    bool is_claimed;          /* it is part of a bundle */
    unsigned fates[FATES];    /* counted in cycles */
    struct amount live;       /* at the last mark */
    struct member *successor; /* where its blocks are reallocated */
};

/* Stacks that grow together, and share their innermost lines. */
struct bundle {
    GPtrArray *members; /* the likeliest first */
    struct verdict verdict;
    const struct viz_frame *cause;
    enum blame_doubt doubt;
};

struct stair_search {
    struct context *context;
    const struct timeline *timeline;
    enum matter matter;
    struct step_rules rules;
    GPtrArray *members, *found;
    GArray *bundles;
    bool lacks_members; /* so a sum of stacks is biased towards those that kept most */
};

/* members.c */

/* Fills `members`, the likeliest first. */
void members_enlist(struct stair_search *search, const GPtrArray *sources);

/* The staircase of their sum, or NULL. */
struct staircase *members_sum(const struct stair_search *search, const GPtrArray *members);

/* Whether they made lasting things in so few cycles that they cannot be judged by themselves. */
bool members_are_thin(const struct stair_search *search, struct member *const *members,
                      unsigned count);

void members_link_successors(struct stair_search *search);

/* The last of its successors, or itself: as in union-find, one for all stacks of a vector. */
struct member *member_root(const struct member *member);

/* bundles.c */

/* Adds a bundle, and claims its members. */
void bundles_add(struct stair_search *search, const GPtrArray *members, struct verdict verdict);

/* Adds the bundles among members that have the same innermost line. */
void bundles_find(struct stair_search *search, const GPtrArray *members);

/* blame.c */

/* Gives each bundle its cause and its doubt. */
void bundles_blame(struct stair_search *search);

/* Outside a bundle, but with too little to show that it is innocent. */
bool member_is_undecided(const struct stair_search *search, const struct member *member);

#endif
