/* A record's memory by call stack, as a profile. */
#ifndef REPORT_PROFILE_H
#define REPORT_PROFILE_H

#include "core/context.h"

#include <viz_export.h>

/* What --value and --space choose from; both end with NULL. */
extern const char *const profile_values[];
extern const char *const profile_spaces[];

enum { PROFILE_DEFAULT_VALUE = 3 };

/* Takes indexes into those lists. The caller frees `samples` and sets `comments`. */
struct viz_profile profile_of(struct context *context, enum space space, unsigned value);

#endif
