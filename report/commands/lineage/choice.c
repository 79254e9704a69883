/* Matches keys, types and findings against the objects of one moment. */
#include "commands/lineage/choice.h"

#include "analyses/holdings/causes.h"
#include "commands/lineage/choice.sql.h"
#include "core/glob.h"
#include "finders/list.h"

static void choose_id(const struct holdings *holdings, int64_t id, bool *is_chosen)
{
    uint32_t index = holdings_find_object(holdings, id);
    if (index != NO_INDEX)
        is_chosen[index] = true;
}

static bool choose_key(const struct holdings *holdings, const char *key, bool *is_chosen)
{
    bool any = false;
    for (const struct with_key_row *row = sql_with_key(holdings->context->record, key); row;
         row = NEXT_ROW(row), any = true)
        choose_id(holdings, row->id, is_chosen);
    return any;
}

/* False if the run never had such a key. */
static bool choose_pattern(const struct holdings *holdings, const char *pattern, bool *is_chosen)
{
    struct record *record = holdings->context->record;
    if (choose_key(holdings, pattern, is_chosen))
        return true;
    bool any = false;
    EACH_ROW (row, sql_keys(record)) {
        if (glob_matches_path(pattern, row->key)) {
            choose_id(holdings, row->id, is_chosen);
            any = true;
        }
    }
    for (const struct asset_keys_row *row = sql_asset_keys(record); !any && row;
         row = NEXT_ROW(row))
        any = glob_matches_path(pattern, row->key);
    return any;
}

static void collect_parts(const struct finding *finding, GHashTable *parts)
{
    g_hash_table_add(parts, (void *)finding);
    for (unsigned i = 0; i < finding->merged->len; i++)
        collect_parts(finding->merged->pdata[i], parts);
    for (unsigned i = 0; i < finding->folded->len; i++)
        collect_parts(finding->folded->pdata[i], parts);
}

/* Findings other than leaks name their objects by a key, or by the stack that made or took them. */
static void choose_named_by(const struct holdings *holdings, const GPtrArray *wanted,
                            bool *is_chosen)
{
    enum { MOST_KEYS = 16 };
    g_autoptr(GHashTable) stacks = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0, keys = 0; i < wanted->len; i++) {
        const struct finding *finding = wanted->pdata[i];
        if (finding->kind >= KIND_DEAD_OWNER && finding->kind <= KIND_LOST)
            continue;
        if (finding->key && keys++ < MOST_KEYS)
            choose_key(holdings, finding->key, is_chosen);
        else if (finding->stack->count)
            g_hash_table_add(stacks, (void *)finding->stack);
    }
    g_autofree bool *is_named = g_new0(bool, holdings->sources->len);
    for (uint32_t i = 0; g_hash_table_size(stacks) && i < holdings->sources->len; i++)
        is_named[i] = g_hash_table_contains(
            stacks, context_stack(holdings->context, source_at(holdings, i)->stack));
    for (uint32_t i = 0; i < holdings->objects->len; i++)
        is_chosen[i] |= is_named[object_at(holdings, i)->source];
    for (uint32_t i = 0; i < holdings->holds->len; i++)
        is_chosen[hold_at(holdings, i)->object] |= is_named[hold_at(holdings, i)->source];
}

static void choose_findings(const struct holdings *holdings, const GPtrArray *wanted,
                            bool *is_chosen)
{
    g_autoptr(GHashTable) parts = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < wanted->len; i++)
        collect_parts(wanted->pdata[i], parts);
    struct holdings *at_end = holdings_at_end(holdings->context);
    const GPtrArray *causes = causes_of(at_end)->all;
    EACH_POINTER (const struct cause, cause, causes) {
        if (!g_hash_table_contains(parts, cause->finding))
            continue;
        for (unsigned k = 0; k < cause->objects->len; k++)
            choose_id(holdings, object_at(at_end, g_array_index(cause->objects, uint32_t, k))->id,
                      is_chosen);
    }
    choose_named_by(holdings, wanted, is_chosen);
}

GPtrArray *choice_findings(const struct findings *findings, const char *name)
{
    GPtrArray *wanted = g_ptr_array_new();
    guint64 number = 0;
    if (name)
        g_ascii_string_to_unsigned(name, 10, 1, G_MAXUINT, &number, NULL);
    for (unsigned i = 0; i < findings->all->len; i++) {
        struct finding *finding = findings->all->pdata[i];
        if (name ? number == i + 1 || glob_matches(name, finding->signature) ||
                       g_str_equal(name, kind_table[finding->kind].name)
                 : finding->severity != VIZ_SEVERITY_NOTE)
            g_ptr_array_add(wanted, finding);
    }
    return wanted;
}

static bool choose_by_finding(const struct holdings *holdings, const struct findings *findings,
                              const char *name, bool *is_chosen, GError **error)
{
    g_autoptr(GPtrArray) wanted = choice_findings(findings, name);
    choose_findings(holdings, wanted, is_chosen);
    return !name || wanted->len ||
           fail(error, "no finding has the number, kind or signature \"%s\"; the report has %s",
                name, VIZ_COUNTED(findings->all->len, "findings"));
}

static bool *match_types(const struct holdings *holdings, const char *pattern, GError **error)
{
    g_autofree bool *matches = g_new(bool, holdings->sources->len + 1);
    bool any = !pattern;
    for (uint32_t i = 0; i < holdings->sources->len; i++)
        any |= matches[i] = !pattern || glob_matches(pattern, source_at(holdings, i)->type);
    if (!any)
        set_error(error, "the run has no object of the type \"%s\"", pattern);
    return any ? g_steal_pointer(&matches) : NULL;
}

/* `findings` is NULL unless the choice is by them. */
static GArray *choose(const struct holdings *holdings, const struct findings *findings,
                      const struct choice *choice, GError **error)
{
    uint32_t count = holdings->objects->len;
    g_autofree bool *has_key = g_new0(bool, count);
    g_autofree bool *has_finding = g_new0(bool, count);
    g_autofree bool *has_type = match_types(holdings, choice->type, error);
    if (!has_type ||
        (findings && !choose_by_finding(holdings, findings, choice->finding, has_finding, error)))
        return NULL;
    if (choice->key && !choose_pattern(holdings, choice->key, has_key)) {
        g_autofree bool *is_type = match_types(holdings, choice->key, NULL);
        set_error(error, "the run has no object with the key \"%s\"; %s", choice->key,
                  is_type ? "it is a type, so put --type before it"
                          : "try a part of it between stars, or --type");
        return NULL;
    }
    GArray *chosen = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < count; i++) {
        const struct tracked *object = object_at(holdings, i);
        if (has_type[object->source] && (!choice->key || has_key[i]) &&
            (!findings || has_finding[i]) && object->origin != ORIGIN_NAMED &&
            (object->is_alive || object->references))
            g_array_append_val(chosen, i);
    }
    return chosen;
}

GArray *choose_objects(struct context *context, const struct named_moment *named,
                       const struct choice *choice, struct moment *moment, GError **error)
{
    /* First, since finders may look at other marks. */
    bool by_finding = choice->finding || (!choice->key && !choice->type);
    struct findings *findings = by_finding ? findings_of(context) : NULL;
    GArray *chosen = NULL;
    *moment = (struct moment){0};
    if (named->when == AT_END)
        chosen = choose(holdings_at_end(context), findings, choice, error);
    EACH (const struct mark, mark, named->marks) {
        g_clear_pointer(&chosen, g_array_unref);
        *moment = (struct moment){mark->process, mark->epoch};
        chosen = choose(holdings_at(context, *moment), findings, choice, error);
        if (!chosen || chosen->len)
            break;
    }
    g_clear_pointer(&findings, findings_free);
    return chosen;
}
