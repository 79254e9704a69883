/* The part of a run that a suppression, a budget or a cache is about. */
#ifndef REPORT_SELECTOR_H
#define REPORT_SELECTOR_H

#include "input/json_file.h"

#include <stored.h>

#include <viz.h>

#define SELECTOR_KEYS "function", "file", "module", "type", "key", "tag", "pool"

/* Globs, all of which must match; NULL matches anything. */
struct selector {
    const char *function, *file, *module; /* of one frame of the stack */
    const char *type, *key;               /* of objects */
    const char *tag;                      /* also matches the tags nested in it */
    const char *pool;
};

/* What is known about some blocks or objects; NULL for the rest. */
struct subject {
    const struct viz_stack *stack;
    const char *type, *key, *tag, *pool;
};

struct selector selector_read(struct item object);
bool selector_is_empty(const struct selector *selector);
bool selector_needs_stack(const struct selector *selector);
bool selector_matches(const struct selector *selector, const struct subject *subject);

/* The kind of group and its glob, if the selector asks for no more; else GROUP_KINDS. */
enum group_kind selector_group(const struct selector *selector, const char **pattern);

/* "type Texture, tag ui", or "". */
char *selector_describe(const struct selector *selector);

/* The member "selector", for JSON only. */
void selector_show(const struct selector *selector, struct viz_node *parent);

#endif
