/* Smart pointers that a function makes and destroys itself. */
#ifndef REPORT_INFERENCE_LOCALS_H
#define REPORT_INFERENCE_LOCALS_H

#include "analyses/inference/tally.h"

/*
 * In `{ auto a = children[3]; other->target = a; }`, counts cannot say which take the closing
 * brace gives back. This takes the constructor's and the destructor's calls out of such a tally.
 */
void tally_drop_locals(struct tally *tally, struct context *context);

#endif
