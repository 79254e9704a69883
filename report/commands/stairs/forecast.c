/* Extends the stairs in a straight line from the run's peak. */
#include "commands/stairs/forecast.h"

#include "analyses/budgets/measure.h"

struct pace {
    const struct timeline *timeline; /* of the largest stair; the others are scaled to it */
    double bytes;
};

static bool is_in_budget(struct context *context, const struct stair *stair,
                         const struct budget *budget)
{
    const struct stair_source *source = stair_source(stair);
    struct subject subject = {context_stack(context, source->stack), source->type, NULL,
                              source->tag, source->pool};
    return budget->space == matter_table[source->matter].space &&
           selector_matches(&budget->selector, &subject);
}

static struct pace pace_within(struct context *context, const struct stairs *stairs,
                               const struct budget *budget)
{
    struct pace pace = {0};
    EACH_POINTER (const struct stair, leader, stairs->all) {
        for (unsigned k = 0; k <= leader->followers->len; k++) {
            const struct stair *stair = stair_part(leader, k);
            if (!is_in_budget(context, stair, budget))
                continue;
            pace.timeline = pace.timeline ?: stair->timeline;
            if (stair->timeline->process == pace.timeline->process)
                pace.bytes += stair_pace(stair, amount_size(stair->staircase->gained)) *
                              (double)stair->timeline->length / (double)pace.timeline->length;
        }
    }
    return pace;
}

static struct viz_value time_for(const struct context *context, const struct timeline *timeline,
                                 double cycles)
{
    const struct waypoint *first = timeline_waypoint(timeline, 1);
    const struct waypoint *last = timeline_waypoint(timeline, timeline->waypoints->len);
    double each =
        timeline->has_marks
            ? (double)(last->time_ns - first->time_ns) / (double)(last->number - first->number)
        : timeline->duration_ns ? (double)timeline->duration_ns / (double)(timeline->length - 1)
                                : (double)context->duration_ns / (double)timeline->length;
    return each * cycles < 0x1p62 ? viz_duration(llround(each * cycles)) : viz_null();
}

static void add_rows(struct context *context, const struct stairs *stairs, struct budget wanted,
                     struct viz_node *table)
{
    for (enum matter matter = 0; matter < MATTERS; matter++) {
        struct budget budget = wanted;
        budget.has_space = true;
        budget.space = matter_table[matter].space;
        struct pace pace = pace_within(context, stairs, &budget);
        if (!pace.timeline || pace.bytes <= 0 || (wanted.has_space && wanted.space != budget.space))
            continue;
        struct reading peak = measure_budget(context, &budget);
        if (peak.state != MEASURE_KNOWN)
            continue;
        double room = (double)budget.limit - (double)peak.least;
        double cycles = CLAMP(ceil(room / pace.bytes), 0, 0x1p62);
        g_autofree char *scope = selector_describe(&budget.selector);
        VIZ_ROW(table, viz_text(space_words[budget.space]), viz_text(*scope ? scope : NULL),
                viz_bytes(budget.limit), viz_bytes(peak.least), viz_bytes(llround(pace.bytes)),
                viz_count(llround(cycles)), time_for(context, pace.timeline, cycles));
    }
}

void forecast_show(struct context *context, const struct stairs *stairs, int64_t limit,
                   struct viz_node *document)
{
    static const struct viz_column columns[] = {
        {"space", "space"},
        {"scope", "of"},
        {"limit_bytes", "budget"},
        {"peak_bytes", "peak so far"},
        {"bytes_per_cycle", "per cycle"},
        {"cycles_left", "cycles left"},
        {"time_left_ns", "time left"},
        {0},
    };
    struct viz_node *table = viz_table(document, "forecasts", "At this pace", columns);
    if (limit)
        add_rows(context, stairs, (struct budget){.metric = METRIC_PEAK_BYTES, .limit = limit},
                 table);
    const GArray *budgets = context->settings->policy->budgets;
    EACH (const struct budget, budget, budgets)
        if (budget->metric == METRIC_PEAK_BYTES && !budget_is_priced(budget))
            add_rows(context, stairs, *budget, table);
}
