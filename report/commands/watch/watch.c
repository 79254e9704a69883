/* track watch: a run in progress, as a panel or as plain lines. */
#include "commands/list.h"
#include "commands/watch/parts.h"

static bool watch(struct invocation *invocation, GError **error)
{
    const char *path = invocation_operand(invocation, 0);
    const char *filter = invocation_option(invocation, "filter") ?: "";
    record_await(path);
    struct sight *sight = sight_new(path, invocation->settings);
    bool done = sight_update(&sight, error) &&
                (watch_in_panel(&sight, filter) || watch_plainly(&sight, filter, error));
    sight_free(sight);
    return done;
}

const struct command command_watch = {
    .name = "watch",
    .operands = "RUN.db",
    .summary = "Show a live panel of a run in progress",
    .description = "Tab changes the list, Enter shows a resource's holders, / filters, s sorts,\n"
                   "p pauses and q quits. Without a terminal, it prints lines until the run ends.",
    .example = "track watch run.db\n"
               "track watch run.db --filter texture > watch.log",
    .options =
        (const struct command_option[]){
            {.name = "filter", .argument = "TEXT", .help = "List only what contains TEXT"},
            {0},
        },
    .min_operands = 1,
    .max_operands = 1,
    .act = watch,
    .takes_settings = true,
};
