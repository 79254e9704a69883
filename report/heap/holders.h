/* Who holds the blocks of a site, as the reachability scan saw it. */
#ifndef REPORT_HEAP_HOLDERS_H
#define REPORT_HEAP_HOLDERS_H

#include "core/context.h"

/* Teardown may free at exit what was held all run, so a scan at a mark can know more. */
enum holder_moment { HELD_AT_END, HELD_AT_MOST };

/*
 * "the global cache, through blocks from grow (map.c:12)", as a text of the context. NULL if no
 * scan reached a block of this row of the site table.
 */
const char *heap_holder_words(struct context *context, int64_t site, enum holder_moment moment);

/* Adds the section "held_by": the root, and each step from it. Or a hint, if none is known. */
void heap_holder_show(struct context *context, int64_t site, enum holder_moment moment,
                      struct viz_node *parent);

#endif
