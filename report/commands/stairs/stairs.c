/* track stairs: what is kept from cycle to cycle. */
#include "analyses/overview.h"
#include "commands/list.h"
#include "commands/stairs/forecast.h"
#include "core/tables.h"
#include "finders/causes/causes.h"
#include "findings/listing.h"

enum { MOST_TIMELINES = 20 };

static char *remark_on(const struct timeline *timeline, bool is_judged)
{
    if (!is_judged)
        return g_strdup("too few to judge");
    if (timeline->stride > 1)
        return g_strdup_printf("thinned to one mark in %s", VIZ_WORDS(viz_count(timeline->stride)));
    if (timeline->left_out)
        return g_strdup_printf("without all or part of %s",
                               VIZ_COUNTED(timeline->left_out, "stacks"));
    return NULL;
}

static void show_timelines(struct context *context, const struct stairs *stairs,
                           struct viz_node *document)
{
    static const struct viz_column keys[] = {{"process", NULL},         {"pid", NULL},
                                             {"marked", NULL},          {"cycle_name", NULL},
                                             {"cycles", NULL},          {"stride", NULL},
                                             {"stacks_left_out", NULL}, {"judged", NULL},
                                             {"clock", NULL},           {0}};
    const struct viz_column labels[] = {{"pid", context->processes->len > 1 ? "pid" : NULL},
                                        {NULL, "compared"},
                                        {NULL, "remark"},
                                        {0}};
    struct viz_node *whole = viz_table(document, "compared", NULL, keys);
    struct viz_node *brief = table_for(FOR_PEOPLE, document, NULL, NULL, labels);
    unsigned rows = 0;
    EACH_POINTER (const struct timeline, timeline, stairs->timelines) {
        bool is_judged = stairs_can_judge(context, timeline);
        if (!is_judged && !timeline->has_marks)
            continue;
        struct viz_value pid = viz_id(context_process(context, timeline->process)->pid);
        VIZ_ROW(whole, viz_id(timeline->process), pid, viz_flag(timeline->has_marks),
                viz_text(timeline->name), viz_count(timeline->length), viz_count(timeline->stride),
                viz_count(timeline->left_out), viz_flag(is_judged),
                viz_text(timeline_clock_word(timeline)));
        if (rows++ >= MOST_TIMELINES)
            continue;
        g_autofree char *words = timeline_describe(timeline);
        g_autofree char *remark = remark_on(timeline, is_judged);
        VIZ_ROW(brief, pid, viz_text(words), viz_text(remark));
    }
    if (rows > MOST_TIMELINES)
        viz_paragraph(document, VIZ_MUTED, "%s; JSON lists all.",
                      VIZ_COUNTED(rows - MOST_TIMELINES, "more rows"));
}

static void show_verdict(const struct context *context, const struct stairs *stairs,
                         const struct findings *findings, bool complete, struct viz_node *document)
{
    bool is_judged = false;
    for (unsigned i = 0; i < stairs->timelines->len; i++)
        is_judged |= stairs_can_judge(context, stairs->timelines->pdata[i]);
    g_autofree char *limitation = stairs_limitation(context, stairs);

    struct viz_node *end = viz_section(document, NULL, NULL);
    viz_field(end, "limitation", NULL, viz_text(limitation));
    if (is_judged)
        findings_show_verdict(findings, complete, end);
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
    causes_gather(findings);

    struct viz_node *document = viz_document(NULL);
    bool complete = overview_show_brief(context, viz_section(document, "run", NULL));
    show_timelines(context, stairs, document);
    findings_show(findings, document);
    findings_show_suppressed(findings, document);
    forecast_show(context, stairs, (int64_t)budget, document);
    show_verdict(context, stairs, findings, complete, document);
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
