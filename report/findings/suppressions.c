/* Applies suppressions, and accounts for them. */
#include "findings/suppressions.h"

#include "config/policy/leak_rules.h"
#include "core/glob.h"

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

static void tell_rule(const struct suppression *rule, struct viz_node *list)
{
    g_autofree char *scope = selector_describe(&rule->selector);
    const char *what = rule->signature ?: *scope ? scope : NULL;
    g_autoptr(GString) text = g_string_new(rule->origin);
    if (what)
        g_string_append_printf(text, " (%s)", what);
    g_string_append_printf(text, ": %s", rule->reason);
    if (rule->is_expired)
        g_string_append_printf(text, "; expired after %s", rule->expires);
    viz_paragraph(list, VIZ_CAUTION, "%s", text->str);
}

static void show_rule(const struct suppression *rule, struct viz_node *list)
{
    struct viz_node *item = viz_section(list, NULL, NULL);
    viz_field(item, "origin", NULL, viz_text(rule->origin));
    viz_field(item, "kind", NULL, viz_text(rule->has_kind ? kind_table[rule->kind].name : NULL));
    viz_field(item, "signature", NULL, viz_text(rule->signature));
    selector_show(&rule->selector, item);
    viz_field(item, "reason", NULL, viz_text(rule->reason));
    viz_field(item, "expires", NULL, viz_text(rule->expires));
}

static void show_idle(const struct policy *policy, bool expired, const char *key, const char *label,
                      struct viz_node *document)
{
    struct viz_node *for_programs = viz_list(document, key, NULL);
    struct viz_node *for_people = viz_list(document, NULL, label);
    for (unsigned i = 0; i < policy->suppressions->len; i++) {
        const struct suppression *rule = policy->suppressions->pdata[i];
        if (rule->is_used || rule->is_cache || rule->is_expired != expired)
            continue;
        show_rule(rule, for_programs);
        tell_rule(rule, for_people);
    }
}

void suppressions_show_idle(const struct policy *policy, struct viz_node *document)
{
    show_idle(policy, false, "unused_suppressions", "Unused suppressions", document);
    show_idle(policy, true, "expired_suppressions", "Expired suppressions", document);
}
