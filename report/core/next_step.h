/* Commands that a user can paste. The texts last as long as the context. */
#ifndef REPORT_NEXT_STEP_H
#define REPORT_NEXT_STEP_H

#include "core/context.h"

/* "track why run.db Texture". `last` may be NULL. NULL if the record is not kept. */
const char *next_step_reading(struct context *context, const char *command, const char *last);

/* "track hunt -- ./game". What the record has left out of the command line stays "...". */
const char *next_step_running(struct context *context, const char *command_and_options);

/* As a shell needs it. */
char *shell_word(const char *text);

#endif
