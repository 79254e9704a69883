/* The help pages. */
#ifndef REPORT_HELP_H
#define REPORT_HELP_H

#include "cli/command.h"

#define HELP_PURPOSE \
    "Finds the line that leaked a reference or memory, who holds it and what it costs."
#define HELP_EXAMPLE "track run -o run.db -- ./game --level 1\ntrack report run.db"
#define HELP_THRESHOLDS \
    "Thresholds and their defaults. Set one with --set NAME=VALUE or in the policy."

void help_overview(FILE *file);
void help_command(FILE *file, const struct command *command);
void help_thresholds(FILE *file);

struct viz_words help_threshold_default(enum threshold threshold);

#endif
