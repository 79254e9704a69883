/* What the gate judges: the records that it was given, or one that it makes of a command. */
#ifndef REPORT_SUBJECTS_H
#define REPORT_SUBJECTS_H

#include "cli/command.h"

/* Fills invocation->contexts. `status` gets the command's exit status, or 0 without one. */
bool subjects_open(struct invocation *invocation, int *status, GError **error);

/* Besides the user's: the built-in probes of whatever libraries are loaded, and a file or NULL. */
struct more_probes {
    const char *file;
};

/* Records the command once and opens the record. `more` may be NULL. */
struct context *subjects_record(struct invocation *invocation, const char *path,
                                const struct more_probes *more, int *status, GError **error);

void subjects_remove_folder(const char *folder);

#endif
