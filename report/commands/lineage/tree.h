/* A sketch as one tree for each chosen knot. */
#ifndef REPORT_LINEAGE_TREE_H
#define REPORT_LINEAGE_TREE_H

#include "analyses/lineage/sketch.h"

/* A single object also gets its last `calls` takes and releases. */
void tree_show(const struct sketch *sketch, unsigned calls, struct viz_node *parent);

#endif
