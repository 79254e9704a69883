/* The settings that a command runs with. */
#ifndef REPORT_SETTINGS_H
#define REPORT_SETTINGS_H

#include "cli/command.h"

/* The defaults. */
struct settings *settings_new(void);
void settings_free(struct settings *settings);

/* Fills invocation->settings from the options and the files that they name. */
bool settings_read(struct invocation *invocation, GError **error);

#endif
