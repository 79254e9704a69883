/* Puts the gate's verdict into a document. */
#include "analyses/overview.h"
#include "commands/gate/gate.h"
#include "findings/suppressions.h"

static void add_count(GString *text, int64_t count, const char *noun, const char *rest)
{
    if (count)
        g_string_append_printf(text, "%s%s%s", text->len ? ", " : "", VIZ_COUNTED(count, noun),
                               rest);
}

char *gate_summary(const struct gate *gate)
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
                           gate->verdict == VIZ_PASSED   ? "The gate passes"
                           : gate->verdict == VIZ_FAILED ? "The gate fails"
                                                         : "The gate cannot pass",
                           text->len ? ": " : "", text->str);
}

/* Adds each text once, in order. `holders` maps it to the contexts that have it. Takes `texts`. */
static void gather(GPtrArray *texts, struct context *context, GPtrArray *order, GHashTable *holders)
{
    for (unsigned i = 0; i < texts->len; i++) {
        GPtrArray *contexts = g_hash_table_lookup(holders, texts->pdata[i]);
        if (!contexts) {
            char *text = g_strdup(texts->pdata[i]);
            g_hash_table_insert(holders, text, contexts = g_ptr_array_new());
            g_ptr_array_add(order, text);
        }
        g_ptr_array_add(contexts, context);
    }
    g_ptr_array_unref(texts);
}

/* What was not checked comes first, since some formats cut a long list. */
static void show_notes(const struct gate *gate, struct viz_node *list)
{
    const GPtrArray *contexts = gate->invocation->contexts, *notes = gate->findings->notes;
    for (unsigned i = 0; i < notes->len; i++)
        viz_paragraph(list, VIZ_PLAIN, "%s", (char *)notes->pdata[i]);
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    g_autoptr(GHashTable) holders =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (unsigned i = 0; i < contexts->len; i++)
        gather(overview_sampling(contexts->pdata[i]), contexts->pdata[i], order, holders);
    for (unsigned i = 0; i < contexts->len; i++)
        gather(overview_notes(contexts->pdata[i]), contexts->pdata[i], order, holders);
    for (unsigned i = 0; i < order->len; i++) {
        const char *text = order->pdata[i];
        const GPtrArray *having = g_hash_table_lookup(holders, text);
        const struct context *first = having->pdata[0];
        if (having->len == contexts->len)
            viz_paragraph(list, VIZ_PLAIN, "%s", text);
        else if (having->len == 1)
            viz_paragraph(list, VIZ_PLAIN, "%s: %s", first->path, text);
        else
            viz_paragraph(list, VIZ_PLAIN, "%s and %u more: %s", first->path, having->len - 1,
                          text);
    }
}

/* People read the gaps among the checks. */
static void show_runs(const struct gate *gate, struct viz_node *run)
{
    const GPtrArray *contexts = gate->invocation->contexts;
    viz_field(run, "estimated", NULL, viz_flag(gate->is_sampled));
    viz_field(run, "complete", NULL, viz_flag(!gate->has_gaps));
    struct viz_node *gaps = viz_list(run, "gaps", NULL);
    for (unsigned i = 0; i < contexts->len; i++) {
        g_autoptr(GPtrArray) texts = overview_gaps(contexts->pdata[i]);
        for (unsigned k = 0; k < texts->len; k++)
            viz_field(gaps, NULL, NULL, viz_text(texts->pdata[k]));
    }
    struct viz_node *notes = viz_list(run, "notes", "Notes");
    notes->role = VIZ_NOTES;
    show_notes(gate, notes);
}

static void show_findings(const struct gate *gate, enum viz_outcome outcome, struct viz_node *list)
{
    const GPtrArray *findings =
        outcome == VIZ_SUPPRESSED ? gate->findings->suppressed : gate->findings->all;
    const char *record_label = gate->invocation->contexts->len > 1 ? "record" : NULL;
    for (unsigned i = 0; i < findings->len; i++) {
        const struct finding *finding = findings->pdata[i];
        if (finding->outcome != outcome)
            continue;
        struct viz_node *node = finding_show(finding, list);
        if (outcome == VIZ_KNOWN || outcome == VIZ_SUPPRESSED)
            node->emphasis = VIZ_MUTED;
        viz_field(node, "record", record_label, viz_text(context_kept_path(finding->context)));
    }
}

struct viz_node *gate_show(const struct gate *gate)
{
    struct viz_node *document = viz_document(NULL);
    g_autofree char *summary = gate_summary(gate);
    viz_field(document, "verdict", NULL, viz_text(viz_outcome_name(gate->verdict)));
    viz_field(document, "summary", NULL, viz_text(summary));
    viz_field(document, "baseline", NULL,
              viz_text(invocation_option(gate->invocation, "baseline")));
    show_runs(gate, viz_section(document, "run", NULL));
    struct viz_node *findings = viz_list(document, "findings", NULL);
    findings->role = VIZ_FINDINGS;
    show_findings(gate, VIZ_FAILED, findings);
    show_findings(gate, VIZ_PASSED, findings);
    show_findings(gate, VIZ_KNOWN, viz_list(document, "known", "In the baseline"));
    baseline_show_unused(gate->baseline, gate->searches, document);
    show_findings(gate, VIZ_SUPPRESSED, viz_list(document, "suppressed", "Suppressed"));
    suppressions_show_idle(gate->policy, document);
    viz_add(document, gate->checks);
    enum viz_emphasis emphasis = gate->verdict == VIZ_PASSED   ? VIZ_GOOD
                                 : gate->verdict == VIZ_FAILED ? VIZ_GUILTY
                                                               : VIZ_CAUTION;
    viz_paragraph(document, emphasis, "%s", summary)->role = VIZ_VERDICT;
    return document;
}
