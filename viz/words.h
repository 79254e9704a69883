/* Wording that the writers share. */
#ifndef VIZ_WORDS_H
#define VIZ_WORDS_H

#include <viz.h>

/* The part of `path` below `root`, or all of it. */
const char *words_path(const char *path, const char *root);

/* "src/spawner.c:41", or "libfoo.so+0x1a2b" where the line is unknown. */
char *words_location(const struct viz_frame *frame, const char *root);

/* "spawn (src/spawner.c:41)". */
char *words_frame(const struct viz_frame *frame, const char *root);

/* Any value but a stack, at its full length. */
char *words_value(struct viz_value value, const char *root);

/* "119 references, 4 MiB, inferred". */
char *words_amount(const struct viz_finding *finding);

/* What happened at the release site, such as "holder ended at"; NULL if it is not worth showing. */
const char *words_release_label(const struct viz_finding *finding);

/*
 * The frames that are worth a reader's time: the user's own, down to `site` at least, and the
 * library call that they made. `left_out` counts further callers. Free the result's container.
 */
GPtrArray *words_short_stack(const struct viz_stack *stack, const struct viz_frame *site,
                             size_t most, size_t *left_out);
enum { SHORT_STACK_FRAMES = 6 };

#endif
