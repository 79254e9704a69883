/* For other analyses: who holds what is left of an object_site, and which line to blame for it. */
#ifndef REPORT_SURVIVORS_H
#define REPORT_SURVIVORS_H

#include "findings/finding.h"

#define AT_THE_END (-1)

/* Adds the field "held_by", unless nothing holds them at the mark that closes `epoch`. */
void survivors_show_holders(struct context *context, int64_t site, int64_t epoch,
                            struct viz_node *details);

struct survivors_blame {
    const struct viz_stack *stack; /* NULL if nothing is known */
    const struct viz_frame *line;
    enum confidence confidence;
    const GPtrArray *suspects; /* may be NULL */
};

/* For an anonymous site, the line inferred for most of its type's references at the end. */
struct survivors_blame survivors_blame(struct context *context, int64_t site);

#endif
