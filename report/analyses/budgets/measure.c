/* Chooses how to measure a budget, and measures those that need no sites. */
#include "analyses/budgets/measure.h"

#include "analyses/budgets/measure.sql.h"
#include "analyses/prices/price.h"
#include "analyses/resident.h"
#include "core/arrays.h"
#include "core/glob.h"

#include <string.h>

void measure_offer(struct reading *reading, const struct context *context, uint32_t process,
                   enum space space, int64_t least, int64_t most)
{
    if (context_process(context, process)->damaged)
        return;
    if (space == SPACE_OBJECTS) {
        least = context_scale_objects(context, least);
        most = context_scale_objects(context, most);
    }
    bool is_first = reading->state != MEASURE_KNOWN;
    if (is_first || least > reading->least) {
        reading->least = least;
        reading->space = space_words[space];
    }
    reading->most = is_first ? most : MAX(reading->most, most);
    reading->state = MEASURE_KNOWN;
}

/* Mappings are often address space that is only reserved, so a budget must ask for them. */
bool measure_includes(const struct budget *budget, enum space space)
{
    return budget->has_space ? space == budget->space : !space_is_mapped(space);
}

/* An enclosing tag's group already holds this one. */
static bool is_nested_in_match(const char *pattern, const char *tag)
{
    g_autofree char *outer = g_strdup(tag);
    for (char *slash; (slash = strrchr(outer, '/'));) {
        *slash = '\0';
        if (glob_matches(pattern, outer))
            return true;
    }
    return false;
}

bool measure_groups(struct context *context, const struct budget *budget, struct reading *reading)
{
    const char *pattern;
    enum group_kind kind = selector_group(&budget->selector, &pattern);
    if (kind == GROUP_KINDS)
        return false;
    uint32_t process = 0;
    enum space space = SPACES;
    int64_t sum = 0;
    EACH_ROW (row, sql_groups(context->record, kind, metric_table[budget->metric].key)) {
        const char *name = row->name ?: "";
        if (!measure_includes(budget, row->space) || !glob_matches(pattern, name) ||
            (budget->selector.tag && is_nested_in_match(pattern, name)))
            continue;
        if (process != row->process || space != row->space)
            sum = 0;
        process = (uint32_t)row->process;
        space = row->space;
        sum += row->value;
        measure_offer(reading, context, process, space, row->value, sum);
    }
    return true;
}

static struct reading measure_per_frame(struct context *context, const struct budget *budget)
{
    struct reading reading = {.state = MEASURE_NO_MATCH};
    bool has_frames = false;
    const struct heap_per_frame_row *row = sql_heap_per_frame(context->record);
    for (; row; row = NEXT_ROW(row), has_frames = true)
        if (selector_is_empty(&budget->selector) && measure_includes(budget, SPACE_HEAP))
            measure_offer(&reading, context, (uint32_t)row->process, SPACE_HEAP, row->most,
                          row->most);
    if (!has_frames)
        return (struct reading){.why = "the run has no frames outside start-up and loading; "
                                       "call track_frame"};
    /* Pools and objects exist to take such load off the heap, so a budget must ask for them. */
    if (budget->has_space || !selector_is_empty(&budget->selector))
        measure_groups(context, budget, &reading);
    return reading;
}

static struct reading measure_reloads(struct context *context, const struct budget *budget)
{
    struct reading reading = {.state = MEASURE_NO_MATCH};
    bool needs_stack = selector_needs_stack(&budget->selector);
    uint32_t process = 0;
    int64_t sum = 0;
    EACH_ROW (row, sql_reloads(context->record)) {
        struct subject subject = {.stack = needs_stack ? context_stack(context, row->reload_stack)
                                                       : NULL,
                                  .type = row->type,
                                  .key = row->key,
                                  .tag = row->tag};
        if (!selector_matches(&budget->selector, &subject))
            continue;
        sum = (process == row->process ? sum : 0) + row->reloads;
        process = (uint32_t)row->process;
        measure_offer(&reading, context, process, SPACE_OBJECTS, sum, sum);
    }
    reading.space = NULL;
    return reading;
}

static struct reading measure_assets(struct context *context, const struct budget *budget)
{
    if (budget->platform && !context->settings->manifest)
        return (struct reading){.why = "a platform's sizes come from --manifest FILE"};
    struct price price = price_run(context, budget->platform, &budget->selector);
    const int64_t figures[METRIC_LIMIT] = {[METRIC_PEAK_BYTES] = price.peak_bytes,
                                           [METRIC_FINAL_BYTES] = price.final_bytes,
                                           [METRIC_PEAK_COUNT] = price.peak_count,
                                           [METRIC_FINAL_COUNT] = price.final_count};
    int64_t value = context_scale_objects(context, figures[budget->metric]);
    return (struct reading){.state = price.assets ? MEASURE_KNOWN : MEASURE_NO_MATCH,
                            .least = value,
                            .most = value,
                            .space = price.is_estimate ? "assets; may be too low" : "assets"};
}

static struct reading measure_resident(struct context *context, const struct budget *budget)
{
    struct reading reading = {.why = "the record has no measurement of resident memory"};
    EACH (const struct process_info, process, context->processes) {
        if (!process->peak_resident_bytes)
            continue;
        int64_t bytes = budget->metric == METRIC_PEAK_BYTES
                            ? process->peak_resident_bytes
                            : resident_at(context, process->id, INT64_MAX).bytes;
        measure_offer(&reading, context, process->id, SPACE_RESIDENT, bytes, bytes);
    }
    return reading;
}

struct reading measure_budget(struct context *context, const struct budget *budget)
{
    if (budget->has_space && budget->space == SPACE_RESIDENT)
        return measure_resident(context, budget);
    if (budget->metric == METRIC_ALLOCATIONS_PER_FRAME)
        return measure_per_frame(context, budget);
    if (budget->metric == METRIC_RELOADS)
        return measure_reloads(context, budget);
    if (budget_is_priced(budget))
        return measure_assets(context, budget);
    return measure_sites(context, budget);
}
