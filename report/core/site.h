/* Choosing the line of a stack that a finding points at. */
#ifndef REPORT_SITE_H
#define REPORT_SITE_H

#include "core/context.h"

/* Whose code `frame` is. `wrappers` holds globs. */
enum frame_owner site_classify(const struct viz_frame *frame, const GPtrArray *wrappers);

/* The innermost frame of the user's, or the best that there is; NULL for an empty stack. */
const struct viz_frame *site_of(const struct viz_stack *stack);

/*
 * Also skips helpers, such as xmalloc() or retain(), that serve callers which do no harm. Add every
 * stack of the same sort of call, then ask. A stack that only sometimes does harm is added as both.
 */
struct site_chooser *site_chooser_new(const struct context *context);
void site_chooser_free(struct site_chooser *chooser);
void site_chooser_add(struct site_chooser *chooser, const struct viz_stack *stack, bool harmful);
const struct viz_frame *site_chooser_pick(const struct site_chooser *chooser,
                                          const struct viz_stack *harmful);

#endif
