/* The largest owners of a snapshot. */
#ifndef REPORT_WHY_LARGEST_H
#define REPORT_WHY_LARGEST_H

#include "analyses/owners/tree.h"

/* A tree for people; `owners` and `expired` get the same for programs. Gives how many are left. */
int64_t largest_show(const struct heap_tree *heap, unsigned limit, struct viz_node *parent,
                     struct viz_node *owners, struct viz_node *expired);

#endif
