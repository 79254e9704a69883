/* Where a command's result goes, and in which format. */
#ifndef REPORT_OUTPUT_H
#define REPORT_OUTPUT_H

#include "cli/command.h"
#include "cli/output_file.h"

/* The names of the formats that suit a command, ending with NULL. Free the container. */
const char **output_format_names(const struct command *command);

/* "text, json, html". */
char *output_format_list(const struct command *command);

/*
 * Refuses an -o that names one of the inputs, or a file of a program whose record is open by now.
 * output_prepare also sets invocation->format.
 */
bool output_check(const struct invocation *invocation, GError **error);
bool output_prepare(struct invocation *invocation, GError **error);

bool output_document(const struct invocation *invocation, const struct viz_node *document,
                     GError **error);

#endif
