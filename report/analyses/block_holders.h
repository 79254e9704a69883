/* Who holds the blocks of a row of the site table, as the reachability scan saw it. */
#ifndef REPORT_HEAP_HOLDERS_H
#define REPORT_HEAP_HOLDERS_H

#include "core/context.h"

/* Texts of the context; all NULL if no scan reached such a block. */
struct heap_holder {
    const char *kind, *name; /* of the root */
    const char *words;       /* "the global cache, through blocks from grow (map.c:12)" */
};

struct heap_holder heap_holder_at_end(struct context *context, int64_t site);
struct heap_holder heap_holder_in_scan(struct context *context, int64_t site, int64_t scan);

/*
 * Adds to `list` the root that held most at any scan, or else to `hints` how to learn it. Without
 * `hints`, only programs see it.
 */
void heap_holder_show(struct context *context, int64_t site, struct viz_node *list,
                      struct viz_node *hints);

#endif
