/* The tree that users see: one owner for each path, whatever lines allocated along it. */
#ifndef REPORT_OWNERS_MERGED_H
#define REPORT_OWNERS_MERGED_H

#include "analyses/owners/contents.h"
#include "analyses/owners/path.h"

struct owner {
    struct owner *parent;           /* NULL for the top, which holds the roots and has no path */
    GPtrArray *children;            /* by what they would free, most first */
    const struct heap_field *field; /* one of those with this path */
    const char *words;              /* of the whole path */
    GPtrArray *groups;
    int64_t bytes;       /* what would be freed if it let go */
    int64_t total_bytes; /* with what other owners keep too */
    bool is_expired;     /* see heap_is_expired */

    int64_t weight; /* what owners_choose goes by; total_bytes unless the caller changes it */
    bool is_chosen;
};

struct owners {
    const struct heap_tree *heap;
    struct owner *top;
    GPtrArray *all; /* without the top; a parent comes before its children */
    GHashTable *by_field;
};

struct owners *owners_merge(const struct heap_tree *heap);
void owners_free(struct owners *owners);

struct owner *owners_find(const struct owners *owners, const struct heap_field *field);

/* Chooses up to `limit`, the heaviest first and none without its parent. Gives how many are left.
 */
int64_t owners_choose(struct owners *owners, unsigned limit);

/* The part of its path that follows that of `above`; a text of the context. */
const char *owner_label(const struct owners *owners, const struct owner *owner,
                        const struct owner *above);

/* Past a variable that only leads to one chosen child, which people see as one with it. */
const struct owner *owner_past_variable(const struct owner *owner);

#endif
