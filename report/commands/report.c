/* track report: the run and its findings. */
#include "analyses/budgets/budgets.h"
#include "analyses/overview.h"
#include "analyses/prices/price.h"
#include "analyses/views/views.h"
#include "commands/frames/peak.h"
#include "commands/list.h"
#include "finders/list.h"
#include "findings/listing.h"
#include "findings/suppressions.h"

enum { MANIFEST_ROWS = 10, PEAK_ROWS = 5 };

/* With nothing to blame, the user still wants to know where the memory went. */
static void show_peak(struct context *context, const struct findings *findings,
                      struct viz_node *document)
{
    const struct process_info *largest = context_largest_process(context);
    const struct finding *worst = findings->all->len ? findings->all->pdata[0] : NULL;
    if (largest && (!worst || worst->severity == VIZ_SEVERITY_NOTE))
        peak_show_heap(context, largest->id, NULL, PEAK_ROWS, document);
    else
        viz_field(document, "heap_peak", NULL, viz_null());
}

static struct viz_node *report(struct invocation *invocation, GError **error)
{
    struct context *context = invocation_open(invocation, invocation_operand(invocation, 0), error);
    if (!context)
        return NULL;
    struct findings *findings = findings_of(context);
    struct viz_node *document = viz_document(NULL);
    bool complete = overview_show(context, findings->notes, viz_section(document, "run", NULL));
    findings_show(findings, document);
    show_peak(context, findings, document);
    budgets_check(invocation->contexts, viz_list(document, "budgets", "Budgets"));
    price_show(context, NULL, MANIFEST_ROWS, document);
    findings_show_suppressed(findings, document);
    suppressions_show_idle(context->settings->policy, document);
    findings_show_verdict(findings, complete, document);
    views_show(context, findings, invocation->format, document);
    findings_free(findings);
    return document;
}

const struct command command_report = {
    .name = "report",
    .operands = "RUN.db",
    .summary = "Show the findings, worst first",
    .example = "track report run.db\n"
               "track report run.db -o report.html\n"
               "track report run.db --wrapper 'retain_*' --format json -o report.json",
    .min_operands = 1,
    .max_operands = 1,
    .offers = VIZ_NEEDS_CHART,
    .read = report,
};
