/* The command line of one command. */
#ifndef REPORT_OPTIONS_H
#define REPORT_OPTIONS_H

#include "cli/command.h"

/* Every option that the command takes, as const struct command_option pointers. */
GPtrArray *options_of(const struct command *command);

/* `argv[0]` is the command's name. With --help, the rest need not be right. */
bool options_parse(struct invocation *invocation, int argc, char **argv, GError **error);

#endif
