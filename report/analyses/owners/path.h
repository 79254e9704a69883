/* The way to a field, in the steps that its programmer would write. */
#ifndef REPORT_OWNERS_PATH_H
#define REPORT_OWNERS_PATH_H

#include "analyses/owners/tree.h"

/* A path is a GArray of these, which the caller frees. It needs its heap. */
struct heap_step {
    const struct heap_field *first;  /* a root, or the field in `holder` where the step begins */
    const struct heap_group *holder; /* NULL for a root */
    const char *type, *field;        /* as JSON has them; texts of the context, or NULL */
};

/* From the root to `field`. For the path to a group, or by a share, give its field. */
GArray *heap_path(const struct heap_tree *heap, const struct heap_field *field);

/* The same, but coming by a share of a group that is in `field` or above it. */
GArray *heap_path_by_share(const struct heap_tree *heap, const struct heap_share *share,
                           const struct heap_field *field);

/* Once round the lost cycle from which a group hangs; empty if it hangs from none. */
GArray *heap_path_round_cycle(const struct heap_tree *heap, const struct heap_group *group);

/* "game in main > bus.handlers[] > lambda at hud.cpp:31 > bar"; a text of the context. */
const char *heap_path_words(const struct heap_tree *heap, const GArray *path);

/* Only the steps from `from` on, for a tree in which the earlier ones stand above. May be "". */
const char *heap_path_words_from(const struct heap_tree *heap, const GArray *path, unsigned from);

/* Adds [STEP] under `key`, for programs only. Being lost is no step, so it may be []. */
void heap_path_show(const GArray *path, struct viz_node *parent, const char *key);

#endif
