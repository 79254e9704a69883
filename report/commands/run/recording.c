/* Turns options into the collector's, and sums up what it has recorded. */
#include "commands/run/recording.h"

#include "analyses/overview.h"
#include "cli/output_file.h"
#include "commands/run/probe_options.h"
#include "core/next_step.h"

#define LEAST_OBJECT_SAMPLE 0.001

enum { LEAST_RING_BYTES = 16 << 10, MOST_RING_BYTES = 256 << 20 };

static const char *const scan_moments[] = {"exit", "marks", "off", NULL};

const struct command_option recording_options[] = {
    {.name = "probe",
     .argument = "NAME|FILE",
     .help = "Follow a library's references and handles; see track probes",
     .repeats = true},
    {.name = "refs",
     .argument = "RETAIN:RELEASE",
     .help = "Follow the references that these two functions take and give back",
     .repeats = true},
    {.name = "allocator",
     .argument = "ALLOC:FREE[:SIZE]",
     .help = "Record the blocks of these two functions as heap blocks; SIZE is arg0 by default",
     .repeats = true},
    {.name = "frame-on",
     .argument = "FUNCTION",
     .help = "End a frame at each call of this function",
     .repeats = true},
    {.name = "cycle-on",
     .argument = "FUNCTION",
     .help = "Mark a cycle at each call of this function",
     .repeats = true},
    {.name = "caller-only", .help = "Record one frame instead of the full stack"},
    {.name = "sample-objects",
     .argument = "SHARE",
     .help = "Record this share of the objects, from 0.1% to 100%"},
    {.name = "sample-heap",
     .argument = "BYTES",
     .help = "Record one heap block in about this many bytes"},
    {.name = "scan",
     .argument = "WHEN",
     .help = "Look for lost blocks at exit (the default), also at marks, or off",
     .choices = scan_moments},
    {.name = "wait",
     .argument = "DURATION",
     .help = "Wait only so long for processes that outlive the command, then scan them"},
    {.name = "keep-arguments", .help = "Store command lines whole, with any secrets in them"},
    {.name = "ring-size",
     .argument = "BYTES",
     .help = "Each thread's event buffer, from 16 KiB to 256 MiB"},
    {.name = "history",
     .argument = "ROWS",
     .help = "Thin old snapshots past this many rows (default: 1,000,000)"},
    {0},
};

bool recording_configure(struct invocation *invocation, struct collector_options *options,
                         GError **error)
{
    double ring_bytes = 0, heap_sample = 0, object_sample = 1, history_rows = 0, wait_ns = 0;
    if (!invocation_quantity(invocation, "ring-size", UNIT_BYTES, &ring_bytes, error) ||
        !invocation_quantity(invocation, "wait", UNIT_DURATION, &wait_ns, error) ||
        !invocation_quantity(invocation, "history", UNIT_COUNT, &history_rows, error) ||
        !invocation_quantity(invocation, "sample-heap", UNIT_BYTES, &heap_sample, error) ||
        !invocation_quantity(invocation, "sample-objects", UNIT_SHARE, &object_sample, error))
        return false;
    if (!invocation_choice(invocation, "scan", scan_moments, &options->scan, error))
        return false;
    if (options->scan == COLLECTOR_SCAN_MARKS && heap_sample > 0)
        return fail(error, "--scan marks needs every block, so it excludes --sample-heap");
    if (invocation_option(invocation, "allocator") && heap_sample > 0)
        return fail(error, "--allocator needs every block, so it excludes --sample-heap");
    if (object_sample < LEAST_OBJECT_SAMPLE)
        return fail(error, "--sample-objects: the least share is 0.1%%");
    if (invocation_option(invocation, "ring-size") &&
        (ring_bytes < LEAST_RING_BYTES || ring_bytes > MOST_RING_BYTES))
        return fail(error, "--ring-size: expected a size from 16 KiB to 256 MiB");
    if (invocation_option(invocation, "history") && history_rows < 1)
        return fail(error, "--history: the least is 1 row");
    if (options->output && output_is_standard(options->output))
        return fail(error, "a record needs a file; it cannot go to standard output");
    options->say = say;
    if (!probe_options_read(invocation, error))
        return false;
    options->probes = invocation->probes;
    options->ring_bytes = (uint64_t)ring_bytes;
    options->heap_sample_bytes = (uint64_t)heap_sample;
    options->history_rows = (uint64_t)history_rows;
    options->object_sample = object_sample;
    options->caller_only = invocation_option(invocation, "caller-only") != NULL;
    options->limits_wait = invocation_option(invocation, "wait") != NULL;
    options->wait_ns = (int64_t)wait_ns;
    options->keeps_arguments = invocation_option(invocation, "keep-arguments") != NULL;
    options->no_teardown = invocation->settings->no_teardown;
    return true;
}

enum { GAPS_SAID = 3 };

/* Runs no finder: this is part of every recorded run's time. */
void recording_summarize(struct invocation *invocation, const char *path)
{
    g_autoptr(GError) error = NULL;
    struct context *context = invocation_open(invocation, path, &error);
    if (!context) {
        say("%s", error->message);
        return;
    }
    g_autofree char *totals = overview_totals(context);
    say("%s", totals);
    g_autofree char *older = overview_older(context);
    if (older)
        say("%s", older);
    g_autoptr(GPtrArray) gaps = overview_gaps(context);
    for (unsigned i = 0; i < MIN(gaps->len, GAPS_SAID); i++)
        say("incomplete: %s", (char *)gaps->pdata[i]);
    if (gaps->len > GAPS_SAID)
        say("incomplete: %s", VIZ_COUNTED(gaps->len - GAPS_SAID, "more gaps"));
    g_autofree char *quoted = shell_word(path);
    say("for the findings: track report %s", quoted);
}
