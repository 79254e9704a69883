/* Where a command's result goes, and in which format. */
#ifndef REPORT_OUTPUT_H
#define REPORT_OUTPUT_H

#include "cli/command.h"

struct output {
    FILE *file;
    const char *path; /* NULL for standard output */
    char *target, *draft;
};

/* Whether `path` means standard output. */
bool output_is_standard(const char *path);

/*
 * A file is replaced only by output_close, and only if all of it was written. A record is never
 * replaced. NULL and "-" mean standard output. From now on a closed pipe is an error, not a signal,
 * so start no program of the user's after this.
 */
bool output_open(struct output *output, const char *path, GError **error);
bool output_close(struct output *output, GError **error);
void output_abandon(struct output *output);

/* The names of the formats that suit a command, ending with NULL. Free the container. */
const char **output_format_names(const struct command *command);

/* "text, json, html". */
char *output_format_list(const struct command *command);

/* Refuses an -o that names one of the inputs. output_prepare also sets invocation->format. */
bool output_check(const struct invocation *invocation, GError **error);
bool output_prepare(struct invocation *invocation, GError **error);

bool output_document(const struct invocation *invocation, const struct viz_node *document,
                     GError **error);

#endif
