/* track mark: sets a mark in a running program from outside. */
#include "commands/list.h"

#include <collector.h>

static bool mark(struct invocation *invocation, GError **error)
{
    struct collector_mark wanted = {.name = invocation_operand(invocation, 1),
                                    .is_cycle = invocation_option(invocation, "cycle") != NULL,
                                    .scans = invocation_option(invocation, "scan") != NULL};
    return collector_mark(invocation_operand(invocation, 0), wanted, error);
}

const struct command command_mark = {
    .name = "mark",
    .operands = "RUN.db NAME",
    .summary = "Set a mark in a run in progress",
    .description = "The mark is set in every process that is running, as if it had called\n"
                   "track_mark or track_cycle. The command returns once it is in the record.",
    .example = "track mark run.db warmed-up\n"
               "track mark run.db idle --cycle\n"
               "track mark run.db now --scan",
    .options =
        (const struct command_option[]){
            {.name = "cycle", .help = "The program is back in the same state as last time"},
            {.name = "scan", .help = "Take a heap snapshot too, for track report and track why"},
            {0},
        },
    .min_operands = 2,
    .max_operands = 2,
    .act = mark,
};
