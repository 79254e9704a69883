/* Starts the document of `track churn` or `track frames`, and the section of each process. */
#include "commands/waste_page.h"

#include "analyses/overview.h"
#include "finders/list.h"
#include "findings/listing.h"

enum { DEFAULT_LIMIT = 10 };

const struct command_option waste_options[] = {
    {.name = "limit", .argument = "N", .help = "Show N rows of a table (default: 10); 0 lists all"},
    {0},
};

bool waste_page_open(struct waste_page *page, struct invocation *invocation, GError **error)
{
    unsigned limit;
    if (!invocation_limit(invocation, DEFAULT_LIMIT, &limit, error))
        return false;
    struct context *context = invocation_open(invocation, invocation_operand(invocation, 0), error);
    if (!context)
        return false;
    *page = (struct waste_page){context, histories_load(context), viz_document(NULL), limit};
    bool complete = overview_show_brief(context, viz_section(page->document, "run", NULL));

    struct findings *findings = findings_new(context);
    findings_search_waste(findings, page->histories, invocation->command->name);
    findings_settle(findings);
    findings_show(findings, page->document);
    findings_show_suppressed(findings, page->document);
    findings_show_verdict(findings, complete, page->document);
    findings_free(findings);
    return true;
}

struct viz_node *waste_page_process(const struct waste_page *page, struct viz_node *list,
                                    const struct history *history)
{
    const struct process_info *process = context_process(page->context, history->process);
    g_autofree char *label =
        g_strdup_printf("Process %" G_GINT64_FORMAT ": %s", process->pid, process->command);
    struct viz_node *section =
        viz_section(list, NULL, page->context->processes->len > 1 ? label : NULL);
    viz_field(section, "process", NULL, viz_id(history->process));
    viz_field(section, "pid", NULL, viz_id(process->pid));
    viz_field(section, "frames", NULL, viz_count(history->frames->count));
    viz_field(section, "estimated", NULL, viz_flag(history->is_partial));
    if (history->is_partial)
        viz_paragraph(
            section, VIZ_MUTED,
            "Not every stay of each asset was kept, so gaps, cures and the peak of assets "
            "are estimates. Totals are exact.");
    return section;
}
