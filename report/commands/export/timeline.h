/* A record over time, as a trace. */
#ifndef REPORT_TIMELINE_H
#define REPORT_TIMELINE_H

#include "core/context.h"

#include <viz_export.h>

void timeline_write(struct context *context, struct viz_trace *trace);

#endif
