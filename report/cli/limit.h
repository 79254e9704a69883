/* The option --limit, and what a document says of the rows that it left out. */
#ifndef REPORT_CLI_LIMIT_H
#define REPORT_CLI_LIMIT_H

#include "cli/command.h"

/* Gives INT_MAX for 0, which lists all. */
bool invocation_limit(const struct invocation *invocation, unsigned fallback, unsigned *limit,
                      GError **error);

/* Follows the table `key`, which shows up to `limit` of `rows`: adds "<key>_omitted" and a hint. */
void limit_show_omitted(struct viz_node *parent, const char *key, int64_t rows, unsigned limit);

#endif
