/* The line that was left with a block or a reference by functions which only pass it on. */
#ifndef REPORT_RECEIVERS_H
#define REPORT_RECEIVERS_H

#include "core/context.h"

enum received {
    RECEIVED_BLOCK,
    RECEIVED_OBJECT, /* its first reference; the stack may be of a call beside the allocation */
    RECEIVED_TAKE,
};

/* The line that received what `stack` made or took, if it lies beyond `site`; otherwise `site`. */
const struct viz_frame *receiver_of(struct context *context, const struct viz_stack *stack,
                                    const struct viz_frame *site, enum received what);

#endif
