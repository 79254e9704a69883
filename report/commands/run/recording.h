/* The options that shape a record, for every command that makes one. */
#ifndef REPORT_RECORDING_H
#define REPORT_RECORDING_H

#include "cli/command.h"

#include <collector.h>

extern const struct command_option recording_options[];

/* Fills in everything but the output. */
bool recording_configure(struct invocation *invocation, struct collector_options *options,
                         GError **error);

/* A few lines on standard error. */
void recording_summarize(struct invocation *invocation, const char *path);

#endif
