/* The life of a run's probes, and where each of their events goes. */
#include "blocks/blocks.h"
#include "probes/board.h"
#include "probes/calls.h"
#include "probes/descriptors.h"
#include "probes/expected.h"
#include "probes/members.h"
#include "probes/origins.h"
#include "probes/plan.h"
#include "probes/probes.sql.h"
#include "probes/scopes.h"
#include "probes/survey.h"

void probes_store_pattern(struct run *run, enum pattern_role role, const char *pattern)
{
    sql_insert_pattern(run->record, role, pattern);
}

static void store_patterns(struct run *run, enum pattern_role role, const GPtrArray *patterns)
{
    for (unsigned i = 0; i < patterns->len; i++)
        probes_store_pattern(run, role, patterns->pdata[i]);
}

void probes_announce(struct probes *probes, const struct probe *probe)
{
    struct run *run = probes->run;
    if (!probe || !g_hash_table_add(probes->announced, (void *)probe))
        return;
    store_patterns(run, PATTERN_WRAPPER, probe->wrappers);
    /* Heap blocks are judged alike with and without a built-in probe. */
    if (probe->is_builtin) {
        probes_store_pattern(run, PATTERN_BUILT_IN, probe->name);
    } else {
        store_patterns(run, PATTERN_INTERNAL_FUNCTION, probe->internal_functions);
        store_patterns(run, PATTERN_INTERNAL_LIBRARY, probe->internal_libraries);
    }
    for (unsigned i = 0; i < probes->set->types->len; i++) {
        const struct probe_type *type = probes->set->types->pdata[i];
        if (type->probe != probe)
            continue;
        sql_insert_probe(run->record, probe->name);
        if (type->is_estimated)
            probes_store_pattern(run, PATTERN_ESTIMATED, type->name);
    }
}

bool probes_is_wanted(const struct probes *probes, const struct probe *probe)
{
    for (unsigned i = 0; !probe && i < probes->set->probes->len; i++)
        if (probes_is_wanted(probes, probes->set->probes->pdata[i]))
            return true;
    return probe && !probe->is_optional;
}

struct probes *probes_new(struct run *run, GError **error)
{
    struct probe_set *empty_set = run->options.probes ? NULL : probe_set_new();
    const struct probe_set *set = run->options.probes ?: empty_set;
    struct probes *probes = g_new(struct probes, 1);
    *probes = (struct probes){.run = run,
                              .set = set,
                              .empty_set = empty_set,
                              .operator_refusals =
                                  g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                              .announced = g_hash_table_new(NULL, NULL),
                              .rules = g_new0(struct rule_state, set->rules->len),
                              .types = g_new0(struct type_state, set->types->len)};
    origins_init(probes);
    /* A run that asked for none must start even under a tight limit on the size of files. */
    if (!board_open(probes, empty_set ? NULL : error) && !empty_set) {
        probes_free(probes);
        return NULL;
    }
    for (unsigned i = 0; i < set->probes->len; i++)
        if (probes_is_wanted(probes, set->probes->pdata[i]))
            probes_announce(probes, set->probes->pdata[i]);
    return probes;
}

void probes_free(struct probes *probes)
{
    if (!probes)
        return;
    board_close(probes);
    origins_clear(probes);
    probe_set_free(probes->empty_set);
    g_hash_table_unref(probes->operator_refusals);
    g_hash_table_unref(probes->announced);
    g_free(probes->rules);
    g_free(probes->types);
    g_free(probes);
}

int probes_board_file(const struct probes *probes)
{
    return probes->board ? probes->board_file : 0;
}

bool probes_follow_operators(const struct probes *probes, const char *path, const char **refusal)
{
    *refusal = NULL;
    return g_hash_table_lookup_extended(probes->operator_refusals, path, NULL, (void **)refusal) &&
           !*refusal;
}

struct probed *probed_new(struct probes *probes, struct process *process)
{
    struct probed *probed = g_new(struct probed, 1);
    *probed = (struct probed){.probes = probes,
                              .process = process,
                              .objects = MAP_OF(struct probed_object),
                              .scopes = probe_scopes_new(),
                              .members = members_new(),
                              .expectations = MAP_OF(struct expectation),
                              .class_names = g_ptr_array_new()};
    return probed;
}

void probed_free(struct probed *probed)
{
    if (!probed)
        return;
    MAP_EACH (struct probed_object, object, &probed->objects)
        g_clear_pointer(&object->parts, g_array_unref);
    map_clear(&probed->objects);
    probed->process->blocks->sites.watcher.freeing = NULL;
    survey_finish(probed->survey, probed->probes->board, probed->probes->run->record);
    probe_scopes_free(probed->scopes);
    members_free(probed->members);
    map_clear(&probed->expectations);
    g_ptr_array_unref(probed->class_names);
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
        PROBE_GAP(probes, NULL, 0, "a process could not get its probes for every module");
}

void probed_apply(struct probed *probed, const struct event *event)
{
    if (G_LIKELY(event->kind == WIRE_PROBE))
        call_apply(probed, event);
    else if (event->kind == WIRE_PROBE_REFUSED)
        note_refusal(probed->probes, event);
    else
        descriptors_apply(probed, event);
}
