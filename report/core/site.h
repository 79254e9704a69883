/* Choosing the line of a stack that a finding points at. */
#ifndef REPORT_SITE_H
#define REPORT_SITE_H

#include "core/context.h"

/* Whose code `frame` is. `wrappers` holds globs. */
enum frame_owner site_classify(const struct viz_frame *frame, const GPtrArray *wrappers);

/* The innermost frame of the user's, or the best that there is; NULL for an empty stack. */
const struct viz_frame *site_of(const struct viz_stack *stack);

/* For a list of all memory: site_of, but above functions with no name or one like xmalloc. */
const struct viz_frame *site_of_memory(const struct viz_stack *stack);

/*
 * The frames that are as good a site as the best, innermost first. With `counts_references`, they
 * start above a function that is named like retain() or release(), and above smart pointers.
 */
size_t site_lines(const struct viz_stack *stack, bool counts_references,
                  const struct viz_frame **lines, size_t most);

/*
 * Also skips helpers, such as xmalloc() or retain(), that serve callers which do no harm. Add every
 * stack of the same sort of call, then ask. A stack that only sometimes does harm is added as both.
 */
struct site_chooser *site_chooser_new(const struct context *context);
struct site_chooser *site_chooser_for_references(const struct context *context);
void site_chooser_free(struct site_chooser *chooser);
void site_chooser_add(struct site_chooser *chooser, const struct viz_stack *stack, bool harmful);
/* With counts, a caller that was merely lucky is not taken for one that does no harm. */
void site_chooser_count(struct site_chooser *chooser, const struct viz_stack *stack,
                        int64_t harmful, int64_t calls);
const struct viz_frame *site_chooser_pick(const struct site_chooser *chooser,
                                          const struct viz_stack *harmful);

#endif
