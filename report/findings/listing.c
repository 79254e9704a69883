/* Lists settled findings. */
#include "findings/listing.h"

#include "core/arrays.h"

void findings_show(const struct findings *findings, struct viz_node *document)
{
    struct viz_node *list = viz_list(document, "findings", NULL);
    list->role = VIZ_FINDINGS;
    EACH_POINTER (const struct finding, finding, findings->all)
        finding_show(finding, list);
}

void findings_show_suppressed(const struct findings *findings, struct viz_node *document)
{
    struct viz_node *list = viz_list(document, "suppressed", "Suppressed");
    EACH_POINTER (const struct finding, finding, findings->suppressed)
        finding_show(finding, list)->emphasis = VIZ_MUTED;
}

void findings_show_verdict(const struct findings *findings, bool complete,
                           struct viz_node *document)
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
