/* Reads budgets, and refuses those that nothing could break. */
#include "config/policy/budget.h"

#include <string.h>

const struct metric_info metric_table[METRIC_LIMIT] = {
    [METRIC_PEAK_BYTES] = {"peak_bytes", UNIT_BYTES},
    [METRIC_FINAL_BYTES] = {"final_bytes", UNIT_BYTES},
    [METRIC_PEAK_COUNT] = {"peak_count", UNIT_COUNT},
    [METRIC_FINAL_COUNT] = {"final_count", UNIT_COUNT},
    [METRIC_GROWTH_PER_CYCLE] = {"growth_per_cycle", UNIT_BYTES},
    [METRIC_ALLOCATIONS_PER_FRAME] = {"allocations_per_frame", UNIT_COUNT},
    [METRIC_RELOADS] = {"reloads", UNIT_COUNT},
};

/* Why no record could ever break the budget, or NULL. */
static const char *flaw_of(const struct budget *budget)
{
    const struct selector *selector = &budget->selector;
    const char *pattern;
    bool of_assets = selector->key || budget->metric == METRIC_RELOADS || budget_is_priced(budget);
    bool of_objects = of_assets || selector->type;
    if (budget->has_space && budget->space == SPACE_RESIDENT &&
        (!selector_is_empty(selector) || budget->platform || budget->metric > METRIC_FINAL_BYTES))
        return "resident memory takes only \"peak_bytes\" and \"final_bytes\", for a whole process";
    if (of_objects && selector->pool)
        return "this limit is about objects, which are not selected by \"pool\"";
    if (budget->has_space && (of_objects || selector->pool) &&
        budget->space != (of_objects ? SPACE_OBJECTS : SPACE_POOL))
        return "what this selects is never in that \"space\"";
    if (budget->metric == METRIC_ALLOCATIONS_PER_FRAME &&
        selector_group(selector, &pattern) == GROUP_KINDS)
        return "this limit takes only one of \"type\", \"tag\" and \"pool\"";
    if (selector->key && budget->metric == METRIC_GROWTH_PER_CYCLE)
        return "a \"key\" works only with peaks, final figures and reloads";
    if (selector->tag && budget_is_priced(budget))
        return "a \"tag\" does not work with a \"key\" or a \"platform\" here";
    return NULL;
}

bool budget_is_priced(const struct budget *budget)
{
    return (budget->platform || budget->selector.key) && budget->metric <= METRIC_FINAL_COUNT;
}

int64_t budget_add(GArray *budgets, struct budget budget, enum metric metric, struct item limit)
{
    if (!item_exists(limit))
        return INT64_MAX;
    budget.metric = metric;
    budget.limit = (int64_t)item_quantity(limit, metric_table[metric].unit, 0);
    if (flaw_of(&budget))
        item_fail(limit, "%s", flaw_of(&budget));
    g_array_append_val(budgets, budget);
    return budget.limit;
}

void budgets_read(GArray *budgets, struct item object)
{
    static const char *const scope_keys[] = {SELECTOR_KEYS, "platform", "space"};
    const char *const spaces[] = {space_words[SPACE_HEAP],     space_words[SPACE_MAPPING],
                                  space_words[SPACE_FILE],     space_words[SPACE_THREAD],
                                  space_words[SPACE_POOL],     space_words[SPACE_OBJECTS],
                                  space_words[SPACE_RESIDENT], NULL};
    const char *keys[METRIC_LIMIT + G_N_ELEMENTS(scope_keys) + 1] = {0};
    for (unsigned metric = 0; metric < METRIC_LIMIT; metric++)
        keys[metric] = metric_table[metric].key;
    memcpy(keys + METRIC_LIMIT, scope_keys, sizeof scope_keys);
    item_allow(object, keys);

    struct budget budget = {.selector = selector_read(object),
                            .platform = item_text(item_get(object, "platform"))};
    budget.space = item_choice(item_get(object, "space"), spaces, SPACES);
    budget.has_space = budget.space != SPACES;
    unsigned before = budgets->len;
    for (unsigned metric = 0; metric < METRIC_LIMIT; metric++)
        budget_add(budgets, budget, metric, item_get(object, metric_table[metric].key));
    if (budgets->len == before)
        item_fail(object, "the budget sets no limit, such as \"peak_bytes\"");
}
