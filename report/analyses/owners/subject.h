/* The heap objects that a user asks about. */
#ifndef REPORT_OWNERS_SUBJECT_H
#define REPORT_OWNERS_SUBJECT_H

#include "analyses/owners/tree.h"

/* A group is meant if either fits. */
struct subject {
    const char *text;   /* a type, a pattern for types, or FILE:LINE; may be NULL */
    GHashTable *stacks; /* that allocated; may be NULL */
};

/* Namespaces, template arguments, spaces and "struct" may be left out of `typed`. */
bool subject_fits_type(const char *typed, const char *type);

/* Whether `typed` is FILE:LINE, and that line is on the stack. */
bool subject_fits_stack(const char *typed, const struct viz_stack *stack);

/* The caller frees the array. */
GPtrArray *subject_groups(const struct subject *subject, const struct heap_tree *heap);

/* Whether some are more than memory that a weak pointer keeps. */
bool subject_is_alive(const GPtrArray *groups);

/* Whether the run allocated at that line, if `typed` is one. */
bool subject_was_allocated(struct context *context, const char *typed);

/* "; did you mean ...?", with the types, keys or lines of the record that are near; or "". */
char *subject_near_misses(struct context *context, const char *typed);

#endif
