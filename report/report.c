/* track report: the run and its findings. */
#include "budgets/budgets.h"
#include "cli/commands.h"
#include "findings/suppressions.h"
#include "manifest/price.h"
#include "run/overview.h"
#include "views/views.h"

enum { MANIFEST_ROWS = 10 };

static void show_tally(const struct findings *findings, bool complete, struct viz_node *document)
{
    struct viz_node *end = viz_section(document, NULL, NULL);
    g_autofree char *tally = findings_tally(findings);
    const struct finding *worst = findings->all->len ? findings->all->pdata[0] : NULL;
    enum viz_severity severity = worst ? worst->severity : VIZ_SEVERITY_NOTE;
    enum viz_emphasis emphasis = severity == VIZ_SEVERITY_ERROR     ? VIZ_GUILTY
                                 : severity == VIZ_SEVERITY_WARNING ? VIZ_CAUTION
                                                                    : VIZ_GOOD;
    struct viz_node *verdict =
        complete
            ? viz_paragraph(end, emphasis, "%c%s.", g_ascii_toupper(*tally), tally + 1)
            : viz_paragraph(end, VIZ_CAUTION,
                            "In the part that was recorded: %s. The record is incomplete.", tally);
    verdict->role = VIZ_VERDICT;
}

static struct viz_node *report(struct invocation *invocation, GError **error)
{
    struct context *context = invocation_open(invocation, invocation_operand(invocation, 0), error);
    if (!context)
        return NULL;
    struct findings *findings = findings_of(context);
    struct viz_node *document = viz_document(NULL);
    bool complete = overview_show(context, findings->notes, viz_section(document, "run", NULL));
    struct viz_node *list = viz_list(document, "findings", NULL);
    for (unsigned i = 0; i < findings->all->len; i++)
        finding_show(findings->all->pdata[i], list);
    budgets_check(invocation->contexts, viz_list(document, "budgets", "Budgets"));
    price_show(context, NULL, MANIFEST_ROWS, document);
    suppressions_show(findings, document);
    suppressions_show_idle(context->settings->policy, document);
    show_tally(findings, complete, document);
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
