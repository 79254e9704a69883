/*
 * The owners of a snapshot, folded as record/schema/2_owners.sql describes. Fields and groups are
 * both branches here, and alternate from the top, which stands for no root in particular.
 */
#ifndef COLLECTOR_OWNERS_TREE_H
#define COLLECTOR_OWNERS_TREE_H

#include "owners/claims.h"

#include <stored.h>

enum { TOP = 0, DEEPEST_BRANCH = 62 }; /* so that a word has a bit for each level */

struct branch {
    uint32_t parent;
    uint8_t depth; /* odd for a field */
    uint64_t retained_bytes;

    /* Of a field. Texts are interned in the type_commons. */
    const char *name, *function;
    enum root_kind root;
    enum grip grip;
    struct type *pointee; /* NULL for a `void *` or an unknown word */

    /* Of a group. */
    const char *type;
    uint32_t site; /* of the graph; NO_SITE if it has no blocks */
    bool is_storage, looks_counted;
    uint8_t likes; /* how many groups of its kind come just before it */
    uint64_t count, bytes, spare_bytes;
};

struct share {
    uint64_t key; /* the field, and the group that is held */
    uint64_t count;
    bool owns, closes_cycle;
};

struct tree {
    const struct typing *typing;
    GArray *branches;        /* a parent comes before its children */
    uint32_t *group_of;      /* for each node */
    uint32_t *entry_holders; /* the group of the variable, for each entry that keeps its target */
    struct map shares, by_content, by_way;
    uint64_t explained_bytes;
};

/* These two make a tree, in this order. The first fills in the rest of the claims. */
void tree_grow(struct tree *tree, struct claims *claims);
void tree_weigh(struct tree *tree, const struct claims *claims);
void tree_clear(struct tree *tree);

static inline struct branch *tree_branch(const struct tree *tree, uint32_t index)
{
    return &g_array_index(tree->branches, struct branch, index);
}

/* For the files of this folder. */

void tree_init(struct tree *tree, const struct typing *typing);

/* The field of a root that has no typed variable. */
uint32_t tree_root(struct tree *tree, enum root_kind kind, const char *name);

/* The group that stands for a variable. */
uint32_t tree_variable(struct tree *tree, const struct variable *variable);

/* One pointer from a member of `holder`, which is the block `from` or else NO_NODE. */
struct way {
    uint32_t holder, from;
    const struct field *field;
    enum claim claim;
    uint32_t target;
};

/* The field under which the target belongs if that pointer owns it. Lists and trees are folded. */
uint32_t tree_field_for(struct tree *tree, struct way way, uint8_t *likes);

/* The field in which the pointer really lies. */
uint32_t tree_field_of(struct tree *tree, struct way way);

void tree_put(struct tree *tree, uint32_t field, uint32_t node, uint8_t likes);

#endif
