/* Plain heap objects as the document's graph element, under the key "graph". */
#ifndef REPORT_OWNERS_DRAWING_H
#define REPORT_OWNERS_DRAWING_H

#include "analyses/owners/tree.h"

/* Draws the groups, all their holders, and what they hold up to `depth` steps down. */
void owners_draw(const struct heap_tree *heap, const GPtrArray *groups, unsigned depth,
                 struct viz_node *parent);

#endif
