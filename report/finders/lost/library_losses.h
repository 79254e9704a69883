/* Tells the blocks that a library lost for itself from those that it handed to the program. */
#ifndef REPORT_HEAP_LIBRARY_LOSSES_H
#define REPORT_HEAP_LIBRARY_LOSSES_H

#include "finders/lost/calls.h"
#include "findings/finding.h"

/* Makes a note of a `lost` finding, whose roots are of `site`, if the loss is a library's own. */
void judge_library_loss(struct context *context, struct library_calls *calls, int64_t site,
                        struct finding *finding);

#endif
