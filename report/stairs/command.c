/* track stairs: what is kept from cycle to cycle. */
#include "cli/commands.h"
#include "policy/policy.h"
#include "run/overview.h"
#include "stairs/forecast.h"

enum { MOST_TIMELINES = 20 };

static void show_timelines(struct context *context, const struct stairs *stairs,
                           struct viz_node *document)
{
    const struct viz_column columns[] = {
        {"process", NULL},  {"pid", context->processes->len > 1 ? "pid" : NULL},
        {NULL, "compared"}, {"marked", NULL},
        {"name", NULL},     {"cycles", NULL},
        {"stride", NULL},   {"judged", NULL},
        {NULL, "remark"},   {0},
    };
    struct viz_node *table = viz_table(document, "cycles", NULL, columns);
    for (unsigned i = 0, shown = 0; i < stairs->timelines->len && shown < MOST_TIMELINES; i++) {
        const struct timeline *timeline = stairs->timelines->pdata[i];
        bool is_judged = stairs_can_judge(context, timeline);
        if (!is_judged && !timeline->has_marks)
            continue;
        g_autofree char *words = timeline_describe(timeline);
        g_autofree char *remark =
            !is_judged             ? g_strdup("too few to judge")
            : timeline->stride > 1 ? g_strdup_printf("thinned to one mark in %s",
                                                     VIZ_WORDS(viz_count(timeline->stride)))
            : timeline->left_out   ? g_strdup_printf("without all or part of %s",
                                                     VIZ_COUNTED(timeline->left_out, "stacks"))
                                   : NULL;
        VIZ_ROW(table, viz_id(timeline->process),
                viz_id(context_process(context, timeline->process)->pid), viz_text(words),
                viz_flag(timeline->has_marks), viz_text(timeline->name),
                viz_count(timeline->length), viz_count(timeline->stride), viz_flag(is_judged),
                viz_text(remark));
        shown++;
    }
}

static void show_verdict(const struct context *context, const struct stairs *stairs,
                         const struct findings *findings, struct viz_node *document)
{
    bool is_judged = false;
    for (unsigned i = 0; i < stairs->timelines->len; i++)
        is_judged |= stairs_can_judge(context, stairs->timelines->pdata[i]);
    g_autofree char *limitation = stairs_limitation(context, stairs);
    g_autofree char *tally = findings_tally(findings);
    struct viz_node *end = viz_section(document, NULL, NULL);
    viz_field(end, "limitation", NULL, viz_text(limitation));
    if (is_judged)
        viz_paragraph(end, VIZ_PLAIN, "Stair-steps: %s.", tally)->role = VIZ_VERDICT;
    if (limitation)
        viz_paragraph(end, VIZ_CAUTION, "%s: %s.",
                      is_judged ? "Only warnings are possible" : "Nothing can be judged",
                      limitation);
}

static struct viz_node *read_stairs(struct invocation *invocation, GError **error)
{
    double budget = 0;
    if (!invocation_quantity(invocation, "budget", UNIT_BYTES, &budget, error))
        return NULL;
    struct context *context = invocation_open(invocation, invocation_operand(invocation, 0), error);
    if (!context)
        return NULL;
    struct stairs *stairs = stairs_find(context);
    struct findings *findings = findings_new(context);
    stairs_report(context, stairs, INFINITY, findings);
    findings_settle(findings);

    struct viz_node *document = viz_document(NULL);
    overview_show_brief(context, viz_section(document, "run", NULL));
    show_timelines(context, stairs, document);
    struct viz_node *list = viz_list(document, "findings", NULL);
    for (unsigned i = 0; i < findings->all->len; i++)
        finding_show(findings->all->pdata[i], list);
    list = viz_list(document, "suppressed", "Suppressed");
    for (unsigned i = 0; i < findings->suppressed->len; i++)
        finding_show(findings->suppressed->pdata[i], list)->emphasis = VIZ_MUTED;
    forecast_show(context, stairs, (int64_t)budget, document);
    show_verdict(context, stairs, findings, document);
    findings_free(findings);
    stairs_free(stairs);
    return document;
}

const struct command command_stairs = {
    .name = "stairs",
    .operands = "RUN.db",
    .summary = "Show what is kept after each cycle, even if it is freed at the end",
    .description =
        "Call track_cycle each time the program is back in the same state. Without such\n"
        "marks the run is cut into windows, and growth is only a warning.",
    .example = "track stairs run.db\n"
               "track stairs run.db --budget 2GiB",
    .options =
        (const struct command_option[]){
            {.name = "budget",
             .argument = "BYTES",
             .help = "Say when the growth would take the peak to this size"},
            {0},
        },
    .min_operands = 1,
    .max_operands = 1,
    .offers = VIZ_NEEDS_CHART,
    .read = read_stairs,
};
