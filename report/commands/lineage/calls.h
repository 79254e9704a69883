/* The last takes, releases and moves of an object. */
#ifndef REPORT_LINEAGE_CALLS_H
#define REPORT_LINEAGE_CALLS_H

#include "analyses/holdings/holdings.h"

struct call {
    const char *action;
    int64_t frame;
    const struct viz_frame *line;
    const struct viz_stack *stack;
};

/* Gives up to `most` of struct call, oldest first. */
GArray *calls_load(const struct holdings *holdings, uint32_t object, unsigned most);

#endif
