/* Compares each budget with its measure, and says how that went. */
#include "analyses/budgets/budgets.h"

#include "analyses/budgets/measure.h"

static char *name_of(const struct budget *budget)
{
    g_autofree char *scope = selector_describe(&budget->selector);
    GString *name = g_string_new(metric_table[budget->metric].key);
    if (*scope)
        g_string_append_printf(name, " of %s", scope);
    if (budget->has_space)
        g_string_append_printf(name, " in %s", space_words[budget->space]);
    if (budget->platform)
        g_string_append_printf(name, " on %s", budget->platform);
    return g_string_free(name, FALSE);
}

static struct viz_words in_words(const struct budget *budget, int64_t value)
{
    return viz_words(metric_table[budget->metric].unit == UNIT_BYTES ? viz_bytes(value)
                                                                     : viz_count(value));
}

static char *describe(const struct budget *budget, struct reading reading, const char *record)
{
    if (reading.state == MEASURE_IMPOSSIBLE)
        return g_strdup(reading.why);
    if (reading.state == MEASURE_NO_MATCH)
        return g_strdup("nothing that was recorded matches this budget");
    GString *text = g_string_new(in_words(budget, reading.least).text);
    if (reading.most > reading.least)
        g_string_append_printf(text, " to %s", in_words(budget, reading.most).text);
    if (reading.space)
        g_string_append_printf(text, " (%s)", reading.space);
    if (reading.least > budget->limit)
        g_string_append_printf(text, " is %s over the limit of %s",
                               in_words(budget, reading.least - budget->limit).text,
                               in_words(budget, budget->limit).text);
    else
        g_string_append_printf(text, "; the limit is %s", in_words(budget, budget->limit).text);
    if (reading.least <= budget->limit && budget->limit < reading.most)
        g_string_append(text, ", which the peak may have passed between snapshots");
    if (record)
        g_string_append_printf(text, ", in %s", record);
    return g_string_free(text, FALSE);
}

/* A record that the budget does not concern must not hide one that cannot be measured. */
static bool is_closer(struct reading a, struct reading b)
{
    if (a.state == MEASURE_KNOWN && b.state == MEASURE_KNOWN)
        return a.least > b.least;
    return a.state == MEASURE_KNOWN || b.state == MEASURE_NO_MATCH;
}

static void check_budget(const GPtrArray *contexts, const struct budget *budget,
                         struct viz_node *checks)
{
    struct reading worst = {.state = MEASURE_NO_MATCH};
    const struct context *where = contexts->pdata[0];
    for (unsigned i = 0; i < contexts->len; i++) {
        struct reading reading = measure_budget(contexts->pdata[i], budget);
        if (is_closer(reading, worst)) {
            worst = reading;
            where = contexts->pdata[i];
        }
    }
    bool is_known = worst.state == MEASURE_KNOWN;
    enum viz_outcome outcome = worst.state == MEASURE_IMPOSSIBLE         ? VIZ_INCOMPLETE
                               : is_known && worst.least > budget->limit ? VIZ_FAILED
                                                                         : VIZ_PASSED;
    g_autofree char *name = name_of(budget);
    g_autofree char *message = describe(budget, worst, contexts->len > 1 ? where->path : NULL);
    struct viz_node *check = viz_check(checks, name, outcome, "%s", message);
    check->check.place = &where->settings->policy->place;
    viz_field(check, "kind", NULL, viz_text("budget"));
    viz_field(check, "record", NULL, viz_text(is_known ? context_kept_path(where) : NULL));
    viz_field(check, "metric", NULL, viz_text(metric_table[budget->metric].key));
    selector_show(&budget->selector, check);
    viz_field(check, "space", NULL,
              viz_text(budget->has_space ? space_words[budget->space] : NULL));
    viz_field(check, "platform", NULL, viz_text(budget->platform));
    viz_field(check, "limit", NULL, viz_count(budget->limit));
    viz_field(check, "value", NULL, is_known ? viz_count(worst.least) : viz_null());
    viz_field(check, "value_at_most", NULL, is_known ? viz_count(worst.most) : viz_null());
}

void budgets_check(const GPtrArray *contexts, struct viz_node *checks)
{
    const struct settings *settings = ((const struct context *)contexts->pdata[0])->settings;
    for (unsigned i = 0; i < settings->policy->budgets->len; i++) {
        const struct budget *budget = &g_array_index(settings->policy->budgets, struct budget, i);
        if (!budget->platform || !settings->platform ||
            g_str_equal(budget->platform, settings->platform))
            check_budget(contexts, budget, checks);
    }
}
