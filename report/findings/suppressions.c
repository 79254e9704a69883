/* Applies suppressions, and accounts for them. */
#include "findings/suppressions.h"

#include "core/glob.h"
#include "policy/leak_rules.h"

static bool selects(const struct suppression *suppression, const struct finding *finding)
{
    struct subject subject = {finding->stack, finding->type, finding->key, finding->tag,
                              finding->pool};
    if (!selector_matches(&suppression->selector, &subject))
        return false;
    for (unsigned i = 0; i < finding->merged->len; i++)
        if (!selects(suppression, finding->merged->pdata[i]))
            return false;
    return true;
}

static bool covers(const struct suppression *suppression, const struct finding *finding)
{
    bool needs_totals = suppression->signature || suppression->is_cache;
    if (needs_totals != (finding->signature != NULL))
        return false;
    if (suppression->leak_pattern)
        return (kind_table[finding->kind].traits & KIND_IS_LEAK) &&
               leak_pattern_matches_stack(suppression->leak_pattern, finding->stack);
    if (suppression->is_cache &&
        (finding->bytes > suppression->max_bytes || finding->count > suppression->max_count))
        return false;
    return (!suppression->has_kind || suppression->kind == finding->kind) &&
           (!suppression->signature || glob_matches(suppression->signature, finding->signature)) &&
           selects(suppression, finding);
}

const struct suppression *suppression_of(const struct finding *finding)
{
    const struct policy *policy = finding->context->settings->policy;
    const struct suppression *first = NULL;
    for (unsigned i = 0; i < policy->suppressions->len; i++) {
        struct suppression *suppression = policy->suppressions->pdata[i];
        if (suppression->is_expired || !covers(suppression, finding))
            continue;
        suppression->is_used = true;
        first = first ?: suppression;
    }
    return first;
}

static void show_idle(const struct policy *policy, struct viz_node *list, bool expired)
{
    for (unsigned i = 0; i < policy->suppressions->len; i++) {
        const struct suppression *rule = policy->suppressions->pdata[i];
        if (rule->is_used || rule->is_cache || rule->is_expired != expired)
            continue;
        g_autofree char *scope = selector_describe(&rule->selector);
        const char *what = rule->signature ?: *scope ? scope : NULL;
        g_autoptr(GString) text = g_string_new(rule->origin);
        if (what)
            g_string_append_printf(text, " (%s)", what);
        g_string_append_printf(text, ": %s", rule->reason);
        if (expired)
            g_string_append_printf(text, "; expired after %s", rule->expires);
        viz_paragraph(list, VIZ_CAUTION, "%s", text->str);
    }
}

void suppressions_show(const struct findings *findings, struct viz_node *document)
{
    const struct policy *policy = findings->context->settings->policy;
    struct viz_node *list = viz_list(document, "suppressed", "Suppressed");
    for (unsigned i = 0; i < findings->suppressed->len; i++)
        finding_show(findings->suppressed->pdata[i], list)->emphasis = VIZ_MUTED;
    show_idle(policy, viz_list(document, "unused_suppressions", "Unused suppressions"), false);
    show_idle(policy, viz_list(document, "expired_suppressions", "Expired suppressions"), true);
}
