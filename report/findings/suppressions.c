/* Applies suppressions, and accounts for them. */
#include "findings/suppressions.h"

#include "config/policy/leak_rules.h"
#include "core/arrays.h"
#include "core/glob.h"
#include "findings/suppressions.sql.h"

static GPtrArray *recorded_rules(struct context *context, const char *source)
{
    GPtrArray *rules = g_hash_table_lookup(context->rules, source);
    if (rules)
        return rules;
    g_hash_table_insert(context->rules, (void *)source, rules = g_ptr_array_new());
    EACH_ROW (row, sql_rules(context->record, source)) {
        struct suppression *rule = g_new0(struct suppression, 1);
        g_autofree char *origin = g_strdup_printf("%s:%" G_GINT64_FORMAT, source, row->line);
        rule->origin = row->pattern ? context_text(context, origin) : source;
        leak_rule_set_pattern(rule, context->strings, row->pattern ?: "*");
        g_autofree char *reason =
            g_strdup_printf("%s, by %s", row->pattern ? rule->reason : "turned off", rule->origin);
        rule->reason = context_text(context, reason);
        g_ptr_array_add(context->recorded_rules, rule);
        g_ptr_array_add(rules, rule);
    }
    return rules;
}

const GPtrArray *suppressions_for(struct context *context, uint32_t process)
{
    GPtrArray *rules = g_hash_table_lookup(context->rules, context_process(context, process));
    if (rules)
        return rules;
    rules = g_ptr_array_new();
    g_hash_table_insert(context->rules, (void *)context_process(context, process), rules);
    g_ptr_array_extend(rules, context->settings->policy->suppressions, NULL, NULL);
    EACH_ROW (row, sql_sources(context->record, process))
        g_ptr_array_extend(rules, recorded_rules(context, context_text(context, row->source)), NULL,
                           NULL);
    return rules;
}

static bool leak_rule_covers(const struct suppression *rule, const struct finding *finding)
{
    if (!(kind_table[finding->kind].traits & KIND_IS_LEAK) ||
        (rule->spares_lost && finding->kind == KIND_LOST))
        return false;
    EACH_POINTER (const struct viz_stack, stack, finding->cycle_stacks)
        if (leak_rule_matches(rule, finding->context, stack))
            return true;
    return leak_rule_matches(rule, finding->context, finding->stack);
}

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
    if (is_leak_rule(suppression))
        return leak_rule_covers(suppression, finding);
    if (suppression->is_cache &&
        (finding->bytes > suppression->max_bytes || finding->count > suppression->max_count))
        return false;
    return (!suppression->has_kind || suppression->kind == finding->kind) &&
           (!suppression->signature || glob_matches(suppression->signature, finding->signature)) &&
           selects(suppression, finding);
}

const struct suppression *suppression_of(const struct finding *finding)
{
    static const struct suppression after_final_check = {
        .origin = FINAL_CHECK_MARK, "lost only after the program's call of " FINAL_CHECK_MARK};
    const struct suppression *first = finding->is_after_final_check ? &after_final_check : NULL;
    const GPtrArray *rules = suppressions_for((struct context *)finding->context, finding->process);
    EACH_POINTER (struct suppression, suppression, rules) {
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
        /* valgrind's files come with libraries, and have hundreds of rules. */
        if (!rule->callers)
            tell_rule(rule, for_people);
    }
}

void suppressions_show_idle(const struct policy *policy, struct viz_node *document)
{
    show_idle(policy, false, "unused_suppressions", "Unused suppressions", document);
    show_idle(policy, true, "expired_suppressions", "Expired suppressions", document);
}
