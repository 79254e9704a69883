/* Compares what the probes ask for with what was found and called, and records the gaps. */
#include "probes/coverage.h"

static bool was_seen(const struct probes *probes, size_t rule)
{
    return probes->rules[rule].was_found || probes->rules[rule].was_called;
}

static bool was_used(const struct probes *probes, const struct probe_type *type)
{
    for (size_t i = 0; i < probes->set->rules->len; i++)
        if (rule_at(probes, i)->type == type && rule_at(probes, i)->action != PROBE_CLEAR &&
            probes->rules[i].was_called)
            return true;
    return false;
}

static void check_action(struct probes *probes, const struct probe_type *type,
                         enum probe_action action)
{
    const struct probe_rule *missing = NULL;
    for (size_t i = 0; i < probes->set->rules->len; i++) {
        const struct probe_rule *rule = rule_at(probes, i);
        bool is_wanted = rule->type == type && rule->action == action;
        /* What is looked up by name need not be among any module's symbols. */
        if ((is_wanted && was_seen(probes, i)) ||
            (rule->probe == type->probe && rule->action == PROBE_LOOKUP))
            return;
        missing = missing ?: is_wanted ? rule : NULL;
    }
    if (!missing)
        return;
    probes->types[type->number].is_unsound = true;
    if (!type->probe->is_option)
        PROBE_GAP(probes, type->probe, 0,
                  "%s: no function %s was found, so %s objects cannot be judged", type->probe->name,
                  (char *)missing->functions->pdata[0], type->name);
}

/* The first function that the rule's expressions call and that no module had, or NULL. */
static const char *missing_helper(const struct probes *probes, size_t rule)
{
    uint64_t missing = rule_at(probes, rule)->helpers & ~probes->found_helpers;
    return missing && was_seen(probes, rule) ? probes->set->helpers->pdata[__builtin_ctzll(missing)]
                                             : NULL;
}

static bool has_all_helpers(const struct probes *probes, const struct probe_type *type)
{
    for (size_t i = 0; i < probes->set->rules->len; i++)
        if (rule_at(probes, i)->type == type && rule_is_vital(rule_at(probes, i)) &&
            missing_helper(probes, i))
            return false;
    return true;
}

void coverage_check_types(struct probes *probes)
{
    for (unsigned i = 0; i < probes->set->types->len; i++) {
        const struct probe_type *type = probes->set->types->pdata[i];
        if (!was_used(probes, type))
            continue;
        check_action(probes, type, PROBE_RELEASE);
        check_action(probes, type, PROBE_DESTROY);
        probes->types[i].is_unsound |= !has_all_helpers(probes, type);
    }
}

static void judge_option(struct probes *probes, size_t number)
{
    const struct probe_rule *rule = rule_at(probes, number);
    const char *function = rule->functions->pdata[0];
    if (!was_seen(probes, number))
        run_gap(probes->run, 0,
                "%s: no function %s was found; it may be misspelled, stripped or always inlined",
                rule->probe->name, function);
    else if (rule->allocator ? rule->action == PROBE_ALLOCATE &&
                                   !(probes->run->allocators.were_called >> rule->allocator & 1)
                             : !probes->rules[number].was_called && !rule->type)
        run_gap(probes->run, 0, "%s: no call of %s was seen", rule->probe->name, function);
}

static void judge_probe(struct probes *probes, const struct probe *probe)
{
    bool has_rules = false, was_found = false, was_called = false;
    for (size_t i = 0; i < probes->set->rules->len; i++) {
        if (rule_at(probes, i)->probe != probe)
            continue;
        if (probe->is_option)
            judge_option(probes, i);
        if (rule_at(probes, i)->action == PROBE_LOOKUP && was_seen(probes, i) &&
            probes->run->options.attaches)
            run_gap(probes->run, 0,
                    "%s: calls through addresses that were looked up before attaching may not have "
                    "been seen",
                    probe->name);
        const char *helper = missing_helper(probes, i);
        if (helper)
            PROBE_GAP(probes, probe, 0, "%s: no function %s was found, which an expression calls",
                      probe->name, helper);
        has_rules |= rule_at(probes, i)->type || !probe->is_option;
        was_found |= was_seen(probes, i);
        was_called |= probes->rules[i].was_called;
    }
    if (!has_rules || was_called || probe->is_optional)
        return;
    if (was_found)
        (probe->is_option ? run_gap : run_note)(
            probes->run, 0, "%s: no call of the probe's functions was seen", probe->name);
    else if (!probe->is_option)
        run_gap(probes->run, 0,
                "%s: the probe matched nothing; the program has none of its functions",
                probe->name);
}

void probes_finish(struct probes *probes)
{
    const struct probe_set *set = probes->set;
    for (unsigned i = 0; i < set->probes->len; i++)
        judge_probe(probes, set->probes->pdata[i]);
    for (unsigned i = 0; i < set->types->len; i++) {
        const struct probe_type *type = set->types->pdata[i];
        const struct type_state *state = &probes->types[i];
        if (type->learns_count && state->has_early_release && !state->has_counts)
            run_gap(probes->run, 0,
                    "%s: objects were released more often than retained, and their own count was "
                    "not found; name the function that creates them in a probe file",
                    type->probe->name);
    }
}
