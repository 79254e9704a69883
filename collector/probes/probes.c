/* The life of a run's probes, and where each of their events goes. */
#include "probes/board.h"
#include "probes/calls.h"
#include "probes/descriptors.h"
#include "probes/origins.h"
#include "probes/plan.h"
#include "probes/probes.sql.h"
#include "probes/scopes.h"
#include "store/store.h"

void probes_store_pattern(struct run *run, const char *role, const char *pattern)
{
    store_write(run->record, SQL_insert_pattern, "ss", role, pattern);
}

static void store_patterns(struct run *run, const char *role, const GPtrArray *patterns)
{
    for (unsigned i = 0; i < patterns->len; i++)
        probes_store_pattern(run, role, patterns->pdata[i]);
}

struct probes *probes_new(struct run *run, GError **error)
{
    const struct probe_set *set = run->options.probes;
    struct probes *probes = g_new(struct probes, 1);
    *probes = (struct probes){.run = run,
                              .set = set,
                              .rules = g_new0(struct rule_state, set->rules->len),
                              .types = g_new0(struct type_state, set->types->len),
                              .found_helpers = g_new0(bool, set->helpers->len)};
    origins_init(probes);
    if (!board_open(probes, error)) {
        probes_free(probes);
        return NULL;
    }
    for (unsigned i = 0; i < set->probes->len; i++) {
        const struct probe *probe = set->probes->pdata[i];
        store_patterns(run, "wrapper", probe->wrappers);
        store_patterns(run, "internal function", probe->internal_functions);
        store_patterns(run, "internal library", probe->internal_libraries);
    }
    return probes;
}

void probes_free(struct probes *probes)
{
    if (!probes)
        return;
    board_close(probes);
    origins_clear(probes);
    g_free(probes->rules);
    g_free(probes->types);
    g_free(probes->found_helpers);
    g_free(probes);
}

int probes_board_file(const struct probes *probes)
{
    return probes->board_file;
}

static bool was_seen(const struct probes *probes, size_t rule)
{
    return probes->rules[rule].was_found || probes->rules[rule].was_called;
}

static void check_action(struct probes *probes, const struct probe_type *type,
                         enum probe_action action)
{
    const struct probe_rule *missing = NULL;
    bool was_used = false;
    for (size_t i = 0; i < probes->set->rules->len; i++) {
        const struct probe_rule *rule = rule_at(probes, i);
        bool is_wanted = rule->type == type && rule->action == action;
        /* What is looked up by name need not be among any module's symbols. */
        if ((is_wanted && was_seen(probes, i)) ||
            (rule->probe == type->probe && rule->action == PROBE_LOOKUP))
            return;
        missing = missing ?: is_wanted ? rule : NULL;
        was_used |= rule->type == type && probes->rules[i].was_called;
    }
    if (!missing || !was_used)
        return;
    probes->types[type->number].is_unsound = true;
    if (!type->probe->is_option)
        run_gap(probes->run, 0, "%s: no function %s was found, so %s objects cannot be judged",
                type->probe->name, (char *)missing->functions->pdata[0], type->name);
}

void probes_check_types(struct probes *probes)
{
    for (unsigned i = 0; i < probes->set->types->len; i++) {
        check_action(probes, probes->set->types->pdata[i], PROBE_RELEASE);
        check_action(probes, probes->set->types->pdata[i], PROBE_DESTROY);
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
    else if (!probes->rules[number].was_called && !rule->type)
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
        has_rules |= rule_at(probes, i)->type || !probe->is_option;
        was_found |= was_seen(probes, i);
        was_called |= probes->rules[i].was_called;
    }
    if (!has_rules || was_called)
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

struct probed *probed_new(struct probes *probes, struct process *process)
{
    struct probed *probed = g_new(struct probed, 1);
    *probed =
        (struct probed){probes, process, MAP_OF(struct probed_object), probe_scopes_new(), false};
    return probed;
}

void probed_free(struct probed *probed)
{
    if (!probed)
        return;
    MAP_EACH (struct probed_object, object, &probed->objects)
        g_clear_pointer(&object->parts, g_array_unref);
    map_clear(&probed->objects);
    probe_scopes_free(probed->scopes);
    g_free(probed);
}

static void note_refusal(struct probes *probes, const struct event *event)
{
    static const char *const reasons[WIRE_REFUSAL_KINDS] = {
        [WIRE_REFUSAL_CHANGED] = "its code differs from the file's, as under a breakpoint",
        [WIRE_REFUSAL_NO_ROOM] = "there is no free memory within a jump of it",
        [WIRE_REFUSAL_PROTECTED] = "the system does not let its code be changed",
        [WIRE_REFUSAL_TOO_MANY] = "too many functions are hooked",
    };
    uint64_t refusal = event->argument[0], rule = event->argument[1];
    if (refusal < WIRE_REFUSAL_KINDS && reasons[refusal] && rule < probes->set->rules->len)
        plan_refuse(probes, rule, event->text[0] ?: "a function", reasons[refusal]);
    else
        run_gap(probes->run, 0, "a process could not get its probes for every module");
}

void probed_apply(struct probed *probed, const struct event *event)
{
    if (G_LIKELY(event->kind == WIRE_PROBE))
        call_apply(probed, event);
    else if (event->kind == WIRE_PROBE_ASK)
        board_answer(probed->probes, event);
    else if (event->kind == WIRE_PROBE_REFUSED)
        note_refusal(probed->probes, event);
    else
        descriptors_apply(probed, event);
}
