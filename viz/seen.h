/* Which nodes have anything to show to people. */
#ifndef VIZ_SEEN_H
#define VIZ_SEEN_H

#include <viz.h>

enum medium { IN_BRIEF_TEXT, IN_TEXT, ON_PAGE };

bool is_seen(const struct viz_node *node, enum medium medium);

#endif
