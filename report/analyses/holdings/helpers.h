/* Checks the functions that are named like retain() or release() against how they are used. */
#ifndef REPORT_HOLDINGS_HELPERS_H
#define REPORT_HOLDINGS_HELPERS_H

#include "core/context.h"

/* Afterwards, those that are not the way to count some type are plain functions. */
void helpers_review(struct context *context);

#endif
