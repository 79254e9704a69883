/* A member is a source during the search, with its own verdict and its likely cause. */
#ifndef REPORT_STAIRS_MEMBERS_H
#define REPORT_STAIRS_MEMBERS_H

#include "finders/stairs/stairs.h"

struct member {
    const struct stair_source *source;
    const struct viz_stack *stack;
    enum strength alone; /* its verdict, before it is summed with others */
    unsigned began;
    bool has_step;
    bool is_claimed;               /* it is part of a stair already */
    struct amount live;            /* at the last mark */
    const struct viz_frame *cause; /* if it has a step */
    struct member *successor;      /* where its blocks are reallocated */
};

struct stair_search {
    struct context *context;
    const struct timeline *timeline;
    struct step_rules rules;
    GPtrArray *members, *found;
    struct site_chooser *chooser;
    GHashTable *causes; /* the sites of the members that have a step */
    bool lacks_members; /* so a sum of stacks is biased towards those that kept most */
};

/* Fills `members`, the likeliest first, and `causes`. */
void members_enlist(struct stair_search *search, const GPtrArray *sources, enum matter matter);

void members_link_successors(struct stair_search *search);

/* The last of its successors, or itself: as in union-find, one for all stacks of a vector. */
struct member *member_root(const struct member *member);

#endif
