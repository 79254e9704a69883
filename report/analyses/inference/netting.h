/* A library takes and releases many times within one call; only the call's net effect can leak. */
#ifndef REPORT_INFERENCE_NETTING_H
#define REPORT_INFERENCE_NETTING_H

#include "analyses/inference/inference.h"

/* Replaces, in each tally, what libraries did under one path of the user's lines with its sum. */
void net_library_calls(struct context *context, const GPtrArray *tallies);

#endif
