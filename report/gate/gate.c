/* track gate: pass or fail, for CI. */
#include "budgets/budgets.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "findings/suppressions.h"
#include "gate/baseline.h"
#include "gate/checks.h"
#include "gate/subjects.h"
#include "run/overview.h"
#include "run/recording.h"

#include <sys/stat.h>

enum { EXIT_GATE_FAILED = 1, EXIT_GATE_INCOMPLETE = 3 };

struct gate {
    struct invocation *invocation;
    struct policy *policy;
    struct baseline *baseline; /* or NULL */
    struct findings *findings;
    struct viz_node *checks;
    int command_status;
};

/* The top of the checkout that we are in, or else where we are. */
static char *find_source_root(void)
{
    char *start = g_get_current_dir();
    for (g_autofree char *folder = g_strdup(start); !g_str_equal(folder, "/");) {
        g_autofree char *marker = g_build_filename(folder, ".git", NULL);
        if (g_file_test(marker, G_FILE_TEST_EXISTS)) {
            g_free(start);
            return g_steal_pointer(&folder);
        }
        g_autofree char *child = folder;
        folder = g_path_get_dirname(child);
    }
    return start;
}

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
    bool is_blank = updates && (!exists || status.st_size == 0);
    gate->baseline = baseline_load(is_blank ? NULL : json_file_read(path), error);
    if (!gate->baseline && updates)
        g_prefix_error(error, "will replace only a valid baseline: ");
    return gate->baseline != NULL;
}

/* Everything that can be wrong with the arguments is found before the command runs. */
static bool prepare(struct gate *gate, GError **error)
{
    struct invocation *invocation = gate->invocation;
    const char *root = invocation_option(invocation, "source-root");
    invocation->source_root = root ? g_canonicalize_filename(root, NULL) : find_source_root();
    for (const char *const *kind = invocation_values(invocation, "require"); *kind; kind++)
        if (!policy_require(gate->policy, *kind, error))
            return false;
    return read_baseline(gate, error) && subjects_open(invocation, &gate->command_status, error);
}

static void check_command(struct gate *gate, struct context *context, const char *name)
{
    if (invocation_option(gate->invocation, "ignore-status"))
        return;
    if (gate->command_status)
        viz_check(gate->checks, "command", VIZ_FAILED, "%s ended with status %d", context->command,
                  gate->command_status);
    else
        check_ending(context, name, gate->checks);
}

static void search_records(struct gate *gate)
{
    const GPtrArray *contexts = gate->invocation->contexts;
    bool has_gaps = false, is_sampled = false;
    gate->findings = findings_new(contexts->pdata[0]);
    for (unsigned i = 0; i < contexts->len; i++) {
        struct context *context = contexts->pdata[i];
        const char *name = contexts->len > 1 ? context->path : NULL;
        findings_search(gate->findings, context);
        check_command(gate, context, name);
        has_gaps |= check_gaps(context, name, gate->checks);
        check_requirements(gate->findings, name, gate->checks);
        is_sampled |= context_is_sampled(context);
    }
    findings_settle(gate->findings);
    if (!has_gaps)
        viz_check(gate->checks, "record", VIZ_PASSED, "%s without gaps%s",
                  VIZ_COUNTED(contexts->len, "runs"),
                  is_sampled ? "; only a sample was recorded, so figures are estimates" : "");
}

/* A run that saw only a part would drop entries that the next whole run needs. */
static bool update_baseline(struct gate *gate, GError **error)
{
    const char *path = invocation_option(gate->invocation, "baseline");
    if (checks_outcome(gate->checks) != VIZ_PASSED) {
        say("%s is unchanged: a baseline needs complete runs that succeeded", path);
        return true;
    }
    if (!invocation_check_records(gate->invocation, error))
        return false;
    g_autofree char *text = baseline_text(gate->baseline, gate->findings);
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

/* People read the gaps among the checks. */
static void show_runs(const struct gate *gate, struct viz_node *run)
{
    const GPtrArray *contexts = gate->invocation->contexts, *notes = gate->findings->notes;
    struct viz_node *gaps = viz_list(run, "gaps", NULL);
    for (unsigned i = 0; i < contexts->len; i++) {
        g_autoptr(GPtrArray) texts = overview_gaps(contexts->pdata[i]);
        for (unsigned k = 0; k < texts->len; k++)
            viz_field(gaps, NULL, NULL, viz_text(texts->pdata[k]));
    }
    viz_field(run, "complete", NULL, viz_flag(gaps->children->len == 0));
    struct viz_node *list = viz_list(run, "notes", "Notes");
    for (unsigned i = 0; i < notes->len; i++)
        viz_paragraph(list, VIZ_PLAIN, "%s", (char *)notes->pdata[i]);
}

static void show_findings(const struct gate *gate, struct viz_node *list, enum viz_outcome outcome)
{
    for (unsigned i = 0; i < gate->findings->all->len; i++) {
        const struct finding *finding = gate->findings->all->pdata[i];
        if (finding->outcome != outcome)
            continue;
        struct viz_node *node = finding_show(finding, list);
        if (outcome == VIZ_KNOWN)
            node->emphasis = VIZ_MUTED;
        if (gate->invocation->contexts->len > 1)
            viz_field(node, "record", "record", viz_text(finding->context->path));
    }
}

static void add_count(GString *text, int64_t count, const char *noun, const char *rest)
{
    if (count)
        g_string_append_printf(text, "%s%s%s", text->len ? ", " : "", VIZ_COUNTED(count, noun),
                               rest);
}

static char *summarize(const struct gate *gate, enum viz_outcome verdict)
{
    int64_t findings[VIZ_KNOWN + 1] = {0}, checks[VIZ_KNOWN + 1] = {0}, warnings = 0;
    for (unsigned i = 0; i < gate->findings->all->len; i++) {
        const struct finding *finding = gate->findings->all->pdata[i];
        findings[finding->outcome]++;
        warnings += finding->outcome == VIZ_PASSED && finding->severity == VIZ_SEVERITY_WARNING;
    }
    for (unsigned i = 0; i < gate->checks->children->len; i++)
        checks[((struct viz_node *)gate->checks->children->pdata[i])->check.outcome]++;

    g_autoptr(GString) text = g_string_new(NULL);
    add_count(text, findings[VIZ_FAILED], "findings", " failed");
    add_count(text, checks[VIZ_FAILED], "checks", " failed");
    add_count(text, checks[VIZ_INCOMPLETE], "checks", " incomplete");
    add_count(text, warnings, "warnings", "");
    add_count(text, findings[VIZ_KNOWN], "findings", " in the baseline");
    add_count(text, gate->findings->suppressed->len, "findings", " suppressed");
    return g_strdup_printf("%s%s%s.",
                           verdict == VIZ_PASSED   ? "The gate passes"
                           : verdict == VIZ_FAILED ? "The gate fails"
                                                   : "The gate cannot pass",
                           text->len ? ": " : "", text->str);
}

static enum viz_outcome decide(struct gate *gate)
{
    enum viz_outcome verdict = checks_outcome(gate->checks);
    if (gate->baseline)
        baseline_apply(gate->baseline, gate->findings);
    for (unsigned i = 0; i < gate->findings->all->len; i++) {
        struct finding *finding = gate->findings->all->pdata[i];
        if (finding->outcome != VIZ_KNOWN)
            finding->outcome = finding->severity <= gate->policy->fail_on ? VIZ_FAILED : VIZ_PASSED;
        if (finding->outcome == VIZ_PASSED)
            g_clear_pointer(&finding->reason, g_free);
        if (finding->outcome == VIZ_FAILED)
            verdict = VIZ_FAILED;
    }
    return verdict;
}

static struct viz_node *show(const struct gate *gate, enum viz_outcome verdict)
{
    struct viz_node *document = viz_document(NULL);
    g_autofree char *summary = summarize(gate, verdict);
    viz_field(document, "verdict", NULL, viz_text(viz_outcome_name(verdict)));
    viz_field(document, "summary", NULL, viz_text(summary));
    viz_field(document, "baseline", NULL,
              viz_text(invocation_option(gate->invocation, "baseline")));
    show_runs(gate, viz_section(document, "run", NULL));
    struct viz_node *findings = viz_list(document, "findings", NULL);
    show_findings(gate, findings, VIZ_FAILED);
    show_findings(gate, findings, VIZ_PASSED);
    show_findings(gate, viz_list(document, "known", "In the baseline"), VIZ_KNOWN);
    baseline_show_fixed(gate->baseline, document);
    suppressions_show(gate->findings, document);
    viz_add(document, gate->checks);
    viz_paragraph(document,
                  verdict == VIZ_PASSED   ? VIZ_GOOD
                  : verdict == VIZ_FAILED ? VIZ_GUILTY
                                          : VIZ_CAUTION,
                  "%s", summary)
        ->role = VIZ_VERDICT;
    if (invocation_option(gate->invocation, "output"))
        say("%s", summary);
    return document;
}

static struct viz_node *judge(struct gate *gate, GError **error)
{
    search_records(gate);
    if (invocation_option(gate->invocation, "update-baseline") && !update_baseline(gate, error))
        return NULL;
    budgets_check(gate->invocation->contexts, gate->checks);
    if (!invocation_check_records(gate->invocation, error))
        return NULL;
    enum viz_outcome verdict = decide(gate);
    gate->invocation->status = verdict == VIZ_FAILED       ? EXIT_GATE_FAILED
                               : verdict == VIZ_INCOMPLETE ? EXIT_GATE_INCOMPLETE
                                                           : 0;
    return show(gate, verdict);
}

static struct viz_node *run_gate(struct invocation *invocation, GError **error)
{
    struct gate gate = {.invocation = invocation,
                        .policy = invocation->settings->policy,
                        .checks = viz_list(NULL, "checks", "Checks")};
    struct viz_node *document = prepare(&gate, error) ? judge(&gate, error) : NULL;
    g_clear_pointer(&gate.findings, findings_free);
    baseline_free(gate.baseline);
    viz_free(gate.checks);
    return document;
}

const struct command command_gate = {
    .name = "gate",
    .operands = "RUN.db... | -- COMMAND...",
    .summary = "Pass or fail one or more runs, for CI",
    .description = "Exits with 0 if they pass; 1 if a finding, a budget or the command fails;\n"
                   "2 for bad usage or input; 3 if nothing fails but a record is incomplete.",
    .example = "track gate -- ./game --headless --frames 600\n"
               "track gate run.db --baseline leaks.json --update-baseline\n"
               "track gate run.db --baseline leaks.json --format junit -o track.xml",
    .options =
        (const struct command_option[]){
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
            {.name = "source-root",
             .argument = "DIR",
             .help = "Write paths relative to DIR (default: the top of the checkout)"},
            {.name = "record", .argument = "RUN.db", .help = "Keep the record of COMMAND"},
            {0},
        },
    .recording_options = recording_options,
    .max_operands = G_MAXUINT,
    .program = PROGRAM_AFTER_DASHES,
    .offers = VIZ_NEEDS_VERDICT,
    .read = run_gate,
};
