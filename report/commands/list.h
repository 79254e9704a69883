/* Every command, in the order of the help. X(name) stands for command_name. */
#ifndef REPORT_COMMANDS_H
#define REPORT_COMMANDS_H

#include "cli/command.h"

#define COMMANDS(X) \
    X(run)          \
    X(attach)       \
    X(report)       \
    X(sites)        \
    X(why)          \
    X(lineage)      \
    X(stairs)       \
    X(churn)        \
    X(frames)       \
    X(diff)         \
    X(watch)        \
    X(mark)         \
    X(export)       \
    X(gate)         \
    X(hunt)         \
    X(probes)       \
    X(manual)       \
    X(complete)     \
    X(collect)

#define X(name) extern const struct command command_##name;
COMMANDS(X)
#undef X

/* Ends with NULL. */
extern const struct command *const command_table[];

const struct command *command_by_name(const char *name, GError **error);

#endif
