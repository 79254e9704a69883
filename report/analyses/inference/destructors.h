/* Which releases of one type are made while other objects are being destroyed. */
#ifndef REPORT_INFERENCE_DESTRUCTORS_H
#define REPORT_INFERENCE_DESTRUCTORS_H

#include "analyses/inference/tally.h"

/* `survivors` are the type's tallies with a surplus, and must outlast it. */
struct destruction *destruction_new(struct context *context, const char *type,
                                    const GPtrArray *survivors);
void destruction_free(void *destruction);

/* Objects of the type were destroyed at this stack, which may be 0. */
void destruction_add_end(struct destruction *destruction, uint32_t stack);

/* Whether `held` is ever released while `holder` is destroyed. If so, those releases are noted. */
bool destruction_add_holder(struct destruction *held, const struct destruction *holder);

/* Whether the survivor is like a healthy object but for those releases. Add all holders first. */
bool destruction_explains(struct destruction *held, const struct tally *survivor);

#endif
