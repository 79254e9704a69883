/* track gate: pass or fail, for CI. */
#include "commands/gate/gate.h"

#include "analyses/budgets/budgets.h"
#include "cli/output_file.h"
#include "cli/source_root.h"
#include "commands/gate/searches.h"
#include "commands/gate/subjects.h"
#include "commands/list.h"
#include "commands/run/recording.h"
#include "config/policy/policy.h"
#include "finders/causes/causes.h"
#include "finders/list.h"

#include <sys/stat.h>

enum { EXIT_GATE_FAILED = 1, EXIT_GATE_INCOMPLETE = 3 };

static bool read_baseline(struct gate *gate, GError **error)
{
    const char *path = invocation_option(gate->invocation, "baseline");
    bool updates = invocation_option(gate->invocation, "update-baseline");
    if (!path)
        return !updates || fail(error, "--update-baseline needs --baseline FILE");
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists && !updates)
        return fail(error, "%s: no such baseline; make it with --update-baseline", path);
    if (updates && !output_can_write(path, error))
        return false;
    bool is_blank = updates && (!exists || status.st_size == 0);
    gate->baseline = baseline_load(is_blank ? NULL : json_file_read(path), error);
    if (!gate->baseline && updates)
        g_prefix_error(error, "will replace only a valid baseline: ");
    return gate->baseline != NULL;
}

/* Everything that can be wrong with the arguments is found before the command runs. */
static bool prepare(struct gate *gate, subjects_opener *open_subjects, GError **error)
{
    struct invocation *invocation = gate->invocation;
    if (!invocation->source_root)
        invocation->source_root = source_root_here();
    for (const char *const *kind = invocation_values(invocation, "require"); *kind; kind++)
        if (!policy_require(gate->policy, *kind, error))
            return false;
    return read_baseline(gate, error) && open_subjects(invocation, &gate->command_status, error);
}

static void search_records(struct gate *gate)
{
    const GPtrArray *contexts = gate->invocation->contexts;
    gate->findings = findings_new(contexts->pdata[0]);
    for (unsigned i = 0; i < contexts->len; i++) {
        findings_search(gate->findings, contexts->pdata[i]);
        gate_check_record(gate, contexts->pdata[i]);
    }
    findings_settle(gate->findings);
    gate_check_completeness(gate);
}

/* A run that saw only a part would drop entries that the next whole run needs. */
static bool update_baseline(struct gate *gate, GError **error)
{
    const char *path = invocation_option(gate->invocation, "baseline");
    if (gate_checks_outcome(gate) != VIZ_PASSED) {
        say("%s is unchanged: a baseline needs complete runs that succeeded", path);
        return true;
    }
    if (!invocation_check_records(gate->invocation, error))
        return false;
    g_autofree char *text = baseline_text(gate->baseline, gate->findings, gate->searches);
    struct output output;
    if (!output_open(&output, path, error))
        return false;
    fputs(text, output.file);
    if (!output_close(&output, error))
        return false;
    say("wrote %s", path);
    baseline_free(gate->baseline);
    gate->baseline = baseline_load(json_file_parse(path, text), error);
    return gate->baseline != NULL;
}

static void decide(struct gate *gate)
{
    gate->verdict = gate_checks_outcome(gate);
    if (gate->baseline)
        baseline_apply(gate->baseline, gate->findings);
    for (unsigned i = 0; i < gate->findings->all->len; i++) {
        struct finding *finding = gate->findings->all->pdata[i];
        if (finding->outcome == VIZ_KNOWN)
            continue;
        if (finding->severity <= gate->policy->fail_on) {
            finding->outcome = gate->verdict = VIZ_FAILED;
        } else {
            finding->outcome = VIZ_PASSED;
            g_clear_pointer(&finding->reason, g_free);
        }
    }
}

static struct viz_node *judge(struct gate *gate, GError **error)
{
    struct invocation *invocation = gate->invocation;
    search_records(gate);
    if (invocation_option(invocation, "update-baseline") && !update_baseline(gate, error))
        return NULL;
    budgets_check(invocation->contexts, gate->checks);
    if (!invocation_check_records(invocation, error))
        return NULL;
    decide(gate);
    causes_gather(gate->findings);
    invocation->status = gate->verdict == VIZ_FAILED       ? EXIT_GATE_FAILED
                         : gate->verdict == VIZ_INCOMPLETE ? EXIT_GATE_INCOMPLETE
                                                           : 0;
    g_autofree char *summary = gate_summary(gate);
    if (!output_is_standard(invocation_option(invocation, "output")))
        say("%s", summary);
    return gate_show(gate);
}

struct viz_node *gate_run(struct invocation *invocation, subjects_opener *open_subjects,
                          GError **error)
{
    struct gate gate = {.invocation = invocation,
                        .policy = invocation->settings->policy,
                        .searches = g_ptr_array_new_with_free_func((GDestroyNotify)search_free),
                        .checks = viz_list(NULL, "checks", "Checks")};
    struct viz_node *document = prepare(&gate, open_subjects, error) ? judge(&gate, error) : NULL;
    g_clear_pointer(&gate.findings, findings_free);
    baseline_free(gate.baseline);
    g_ptr_array_unref(gate.searches);
    viz_free(gate.checks);
    return document;
}

static struct viz_node *run_gate(struct invocation *invocation, GError **error)
{
    return gate_run(invocation, subjects_open, error);
}

const struct command_option gate_options[] = {
    {.name = "baseline",
     .argument = "FILE",
     .help = "Fail only on findings that are new or worse than those in FILE"},
    {.name = "update-baseline", .help = "Write the present findings to that file"},
    {.name = "require",
     .argument = "KIND",
     .help = "Do not pass a run that cannot be judged for stair-step or lost",
     .choices = (const char *const[]){"stair-step", "lost", NULL},
     .repeats = true},
    {.name = "ignore-status", .help = "Accept a program that fails or is killed"},
    {.name = "record", .argument = "RUN.db", .help = "Keep the record of COMMAND"},
    {0},
};

const struct command command_gate = {
    .name = "gate",
    .operands = "RUN.db... | -- COMMAND...",
    .summary = "Pass or fail one or more runs, for CI",
    .description = "Exits with 0 if they pass; 1 if a finding, a budget or the command fails;\n"
                   "2 for bad usage or input; 3 if nothing fails but a record is incomplete.",
    .example = "track gate -- ./game --headless --frames 600\n"
               "track gate run.db --baseline leaks.json --update-baseline\n"
               "track gate run.db --baseline leaks.json --format junit -o track.xml",
    .options = gate_options,
    .recording_options = recording_options,
    .max_operands = G_MAXUINT,
    .program = PROGRAM_AFTER_DASHES,
    .offers = VIZ_NEEDS_VERDICT,
    .read = run_gate,
};
