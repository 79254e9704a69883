/* Folds a finding of waste into an earlier one that explains it. */
#include "analyses/waste/waste.h"

#include "core/site.h"

enum { MOST_CAUSES = 1000 };

/* A load's malloc and its annotation are neighbours, unless their function is the whole program. */
static bool led_to(const struct finding *cause, const struct finding *effect)
{
    if (!cause->site)
        return false;
    return stack_has(effect->stack, cause->site) ||
           (!(cause->type && effect->type && cause->kind == KIND_BURST) &&
            cause->site == site_of(cause->stack) && g_strcmp0(cause->site->function, "main") != 0 &&
            stack_is_within(effect->stack, cause->stack, cause->site));
}

void waste_fold(struct findings *findings, const struct finding *effect, unsigned kinds)
{
    unsigned count = findings->all->len;
    for (unsigned i = count - MIN(count, MOST_CAUSES); i < count && effect->site; i++) {
        struct finding *cause = findings->all->pdata[i];
        if (kinds & KIND_BIT(cause->kind) && cause->context == effect->context &&
            cause->process == effect->process && led_to(cause, effect))
            g_ptr_array_add(cause->explains, (void *)effect->site);
    }
}

void waste_fold_into_leak(struct findings *findings, const struct finding *effect,
                          bool outlived_teardown)
{
    struct finding *best = NULL;
    for (unsigned i = 0; i < MIN(findings->all->len, MOST_CAUSES); i++) {
        struct finding *leak = findings->all->pdata[i];
        if (!(kind_table[leak->kind].traits & KIND_IS_LEAK) || !leak->type ||
            leak->severity == VIZ_SEVERITY_NOTE || leak->context != effect->context ||
            leak->process != effect->process)
            continue;
        if (g_strcmp0(leak->type, effect->type) == 0 || (!best && outlived_teardown))
            best = leak;
    }
    if (best && effect->site)
        g_ptr_array_add(best->explains, (void *)effect->site);
}
