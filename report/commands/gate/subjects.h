/* What the gate judges: the records that it was given, or one that it makes of a command. */
#ifndef REPORT_SUBJECTS_H
#define REPORT_SUBJECTS_H

#include "cli/command.h"

/* Fills invocation->contexts. `status` gets the command's exit status, or 0 without one. */
bool subjects_open(struct invocation *invocation, int *status, GError **error);

#endif
