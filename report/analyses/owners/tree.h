/* A heap snapshot, loaded as the tree that record/schema/2_owners.sql describes. */
#ifndef REPORT_OWNERS_TREE_H
#define REPORT_OWNERS_TREE_H

#include "analyses/owners/snapshots.h"

/* Texts last as long as the context, and equal texts are one pointer. */

struct heap_field {
    const struct heap_group *holder; /* NULL for a root */
    enum root_kind root;
    const char *name, *function;
    enum grip grip;
    int64_t retained_bytes;
    int64_t total_bytes;             /* of all groups below it, shared or not */
    const struct heap_group *groups; /* the first; `next` leads on */
    const struct heap_field *next;   /* of the same holder, or the next root */
};

struct heap_group {
    const struct heap_field *field;
    const char *type;
    bool is_storage, looks_counted;
    int64_t site;                  /* a row of the site table, or 0 */
    const struct viz_stack *stack; /* of the site; empty without one */
    int64_t count, bytes, retained_bytes;
    int64_t total_bytes;             /* its own, and those of all groups below it */
    const struct heap_field *fields; /* the first; `next` leads on */
    const struct heap_share *shares; /* the first of the other fields that point at it */
    const struct heap_group *next;   /* in the same field */
};

struct heap_share {
    const struct heap_field *field;
    const struct heap_group *held;
    int64_t count;
    bool owns, closes_cycle;
    const struct heap_share *next; /* with the same `held` */
};

/* No way up or down is longer than this many groups, so it is safe to recurse. */
enum { HEAP_DEEPEST = 64 };

struct heap_tree {
    struct context *context;
    struct heap_snapshot snapshot;
    const struct heap_field *roots; /* the first; `next` leads on */
    GPtrArray *groups;              /* all; a holder comes before what it holds */
    GPtrArray *fields, *shares;
    GHashTable *by_site;
    bool is_damaged; /* rows that make no sense were left out */
};

struct heap_tree *heap_tree_load(struct context *context, const struct heap_snapshot *snapshot);
void heap_tree_free(struct heap_tree *heap);

/* The groups of a row of the site table, most bytes first. Never NULL. */
const GPtrArray *heap_groups_of_site(const struct heap_tree *heap, int64_t site);

/* The root from which a field hangs, which may be the field itself. */
const struct heap_field *heap_root_of(const struct heap_field *field);

/* Whether a weak pointer is on the way to it: then it has no owner, and only its memory is kept. */
bool heap_is_expired(const struct heap_field *field);

bool heap_is_lambda(const struct heap_group *group);

/*
 * The nearest lambda or storage on the way up from a field. Its site is the line that filled the
 * holder, or that last made a vector grow. NULL if there is none.
 */
const struct heap_group *heap_filler(const struct heap_field *field);

/* The pointer that closes the lost cycle from which a group hangs, or NULL. */
const struct heap_share *heap_cycle_closer(const struct heap_group *group);

#endif
