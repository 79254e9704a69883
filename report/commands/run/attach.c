/* track attach: records a process that is already running. */
#include "commands/list.h"
#include "commands/run/recording.h"

#include <signal.h>

static bool attach(struct invocation *invocation, GError **error)
{
    struct collector_options options = {.output =
                                            invocation_option(invocation, "output") ?: "track.db"};
    const char *operand = invocation_operand(invocation, 0);
    gint64 pid;
    double duration_ns = -1;
    if (!g_ascii_string_to_signed(operand, 10, 1, G_MAXINT, &pid, NULL))
        return fail(error, "%s is not a pid; pgrep finds one by name", operand);
    if (invocation_option(invocation, "wait"))
        return fail(error, "--wait is for the children of a command; --for limits the time here");
    if (!invocation_quantity(invocation, "for", UNIT_DURATION, &duration_ns, error) ||
        !recording_configure(invocation, &options, error))
        return false;
    bool is_quiet = invocation_option(invocation, "quiet");
    options.say = is_quiet ? NULL : say;
    if (!collector_attach(&options, (pid_t)pid, (int64_t)MIN(duration_ns, 0x1p62), error))
        return false;
    signal(SIGPIPE, SIG_IGN);
    if (!is_quiet)
        recording_summarize(invocation, options.output);
    return true;
}

const struct command command_attach = {
    .name = "attach",
    .operands = "PID",
    .summary = "Record a process that is already running",
    .description =
        "Detaches after --for, on Ctrl-C, or when the process ends. It takes a heap\n"
        "snapshot as it leaves, and the process goes on. Exits with 0 once the record is\n"
        "complete, and with 125 if track failed.",
    .example = "track attach 4242 -o run.db --for 5m",
    .options =
        (const struct command_option[]){
            {.name = "output",
             .argument = "RUN.db",
             .help = "The record to write (default: track.db)",
             .letter = 'o'},
            {.name = "for",
             .argument = "DURATION",
             .help = "Detach after so long, such as 30s or 5m"},
            {.name = "quiet", .help = "Print no summary", .letter = 'q'},
            {0},
        },
    .recording_options = recording_options,
    .min_operands = 1,
    .max_operands = 1,
    .failure_status = COLLECTOR_EXIT_FAILED,
    .act = attach,
};
