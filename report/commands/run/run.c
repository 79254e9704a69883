/* track run, and the hidden track collect that serves TRACK_OUTPUT. */
#include "commands/list.h"
#include "commands/run/recording.h"

#include <signal.h>

static bool run(struct invocation *invocation, GError **error)
{
    struct collector_options options = {
        .output = invocation_option(invocation, "output") ?: "track.db", .gives_up_files = true};
    if (!recording_configure(invocation, &options, error))
        return false;
    g_autoptr(GError) failure = NULL;
    struct collector_outcome outcome = collector_run(&options, invocation->program, &failure);
    invocation->status = outcome.status;

    /* Whatever has become of standard error, the status stays the program's. */
    signal(SIGPIPE, SIG_IGN);
    if (failure)
        say("%s", failure->message);
    else if (outcome.has_record && !invocation_option(invocation, "quiet"))
        recording_summarize(invocation, options.output);
    return true;
}

const struct command command_run = {
    .name = "run",
    .operands = "-- COMMAND...",
    .summary = "Record a program and every process that it starts",
    .description = "Exits with the program's own status, or 128 plus the signal that killed it;\n"
                   "125 if track failed, 126 if the program cannot run, 127 if it is not found.",
    .example = "track run -o run.db -- ./game --level 1",
    .options =
        (const struct command_option[]){
            {.name = "output",
             .argument = "RUN.db",
             .help = "The record to write (default: track.db)",
             .letter = 'o'},
            {.name = "quiet", .help = "Print no summary", .letter = 'q'},
            {0},
        },
    .recording_options = recording_options,
    .program = PROGRAM_ALWAYS,
    .failure_status = COLLECTOR_EXIT_FAILED,
    .act = run,
};

static bool collect(struct invocation *invocation, GError **error)
{
    struct collector_options options = {.output = invocation_option(invocation, "output")};
    double pid = 0;
    if (!recording_configure(invocation, &options, error) ||
        !invocation_quantity(invocation, "pid", UNIT_COUNT, &pid, error))
        return false;
    if (!options.output || pid < 1 || pid > G_MAXINT)
        return fail(error, "collect needs -o FILE and --pid PID");
    g_autofree char *recorder = NULL;
    g_autofree char *address = NULL;
    if (!collector_detach(&options, (pid_t)pid, &recorder, &address, error))
        return false;
    printf("%s\n%s\n", recorder, address);
    return true;
}

const struct command command_collect = {
    .name = "collect",
    .operands = "-o RUN.db --pid PID",
    .description = "Internal: libtrack runs this to start a collector when TRACK_OUTPUT is set.",
    .options =
        (const struct command_option[]){
            {.name = "output", .argument = "RUN.db", .help = "The record to write", .letter = 'o'},
            {.name = "pid", .argument = "PID", .help = "The process that is about to be recorded"},
            {0},
        },
    .recording_options = recording_options,
    .failure_status = COLLECTOR_EXIT_FAILED,
    .act = collect,
};
