/* The help pages. */
#ifndef REPORT_HELP_H
#define REPORT_HELP_H

#include "cli/command.h"

/* `commands` ends with NULL. */
void help_overview(FILE *file, const struct command *const *commands);
void help_command(FILE *file, const struct command *command);
void help_thresholds(FILE *file);

#endif
