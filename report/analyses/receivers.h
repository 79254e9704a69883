/* The function that was handed a lost block by others which only make and return it. */
#ifndef REPORT_RECEIVERS_H
#define REPORT_RECEIVERS_H

#include "core/context.h"

enum receivers {
    ANY_RECEIVER,
    OWNING_RECEIVER, /* it frees other results of that call, or loses those of several producers */
};

/*
 * The line that received what `stack` made, if it lies beyond `site`; otherwise `site`. The stack
 * is of the allocation, or of another call beside it.
 */
const struct viz_frame *receiver_of(struct context *context, const struct viz_stack *stack,
                                    const struct viz_frame *site, enum receivers which);

#endif
