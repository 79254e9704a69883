/* track run, and the hidden track collect that serves TRACK_OUTPUT. */
#include "analyses/overview.h"
#include "commands/list.h"
#include "commands/run/recording.h"

#include <signal.h>

enum { GAPS_SAID = 3 };

/* Runs no finder: this is part of every recorded run's time. */
static void summarize(struct invocation *invocation, const char *path)
{
    g_autoptr(GError) error = NULL;
    struct context *context = invocation_open(invocation, path, &error);
    if (!context) {
        say("%s", error->message);
        return;
    }
    g_autofree char *totals = overview_totals(context);
    say("%s", totals);
    g_autoptr(GPtrArray) gaps = overview_gaps(context);
    for (unsigned i = 0; i < MIN(gaps->len, GAPS_SAID); i++)
        say("incomplete: %s", (char *)gaps->pdata[i]);
    if (gaps->len > GAPS_SAID)
        say("incomplete: %s", VIZ_COUNTED(gaps->len - GAPS_SAID, "more gaps"));
    bool is_plain = g_regex_match_simple("^[\\w./+-]+$", path, G_REGEX_RAW, 0);
    g_autofree char *quoted = is_plain ? g_strdup(path) : g_shell_quote(path);
    say("for the findings: track report %s", quoted);
}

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
        summarize(invocation, options.output);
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
