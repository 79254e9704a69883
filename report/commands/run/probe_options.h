/* The options that ask for probes. */
#ifndef REPORT_PROBE_OPTIONS_H
#define REPORT_PROBE_OPTIONS_H

#include "cli/command.h"

/* Leaves invocation->probes NULL if there are none. */
bool probe_options_read(struct invocation *invocation, GError **error);

#endif
