/* Owns the parts of a set of probes. */
#include <collector.h>
#include <probe_set.h>
#include <wire/probe.h>

enum { TEXT_BLOCK = 4096 };

static void free_probe(void *pointer)
{
    struct probe *probe = pointer;
    g_ptr_array_unref(probe->libraries);
    g_ptr_array_unref(probe->wrappers);
    g_ptr_array_unref(probe->internal_functions);
    g_ptr_array_unref(probe->internal_libraries);
    g_ptr_array_unref(probe->weak_libraries);
    g_ptr_array_unref(probe->count_libraries);
    g_ptr_array_unref(probe->environment);
    g_hash_table_unref(probe->tables);
    g_free(probe);
}

static void free_rule(void *pointer)
{
    struct probe_rule *rule = pointer;
    g_ptr_array_unref(rule->functions);
    g_free(rule);
}

struct probe_set *probe_set_new(void)
{
    struct probe_set *set = g_new(struct probe_set, 1);
    *set = (struct probe_set){.probes = g_ptr_array_new_with_free_func(free_probe),
                              .types = g_ptr_array_new_with_free_func(g_free),
                              .rules = g_ptr_array_new_with_free_func(free_rule),
                              .helpers = g_ptr_array_new(),
                              .steps = g_array_new(false, true, sizeof(struct wire_step)),
                              .texts = g_string_chunk_new(TEXT_BLOCK)};
    g_array_set_size(set->steps, 1);
    /* The loader calls this for debuggers, whenever its list of modules changes. */
    g_ptr_array_add(probe_set_add_rule(set, NULL, NULL, PROBE_LOADER)->functions,
                    (char *)"_dl_debug_state");
    return set;
}

void probe_set_free(struct probe_set *set)
{
    if (!set)
        return;
    g_ptr_array_unref(set->probes);
    g_ptr_array_unref(set->types);
    g_ptr_array_unref(set->rules);
    g_ptr_array_unref(set->helpers);
    g_array_unref(set->steps);
    g_string_chunk_free(set->texts);
    g_free(set);
}

const char *probe_set_text(struct probe_set *set, const char *text)
{
    return text ? g_string_chunk_insert_const(set->texts, text) : NULL;
}

struct probe *probe_set_add_probe(struct probe_set *set, const char *name)
{
    struct probe *probe = g_new(struct probe, 1);
    *probe = (struct probe){.name = probe_set_text(set, name),
                            .source = "",
                            .libraries = g_ptr_array_new(),
                            .wrappers = g_ptr_array_new(),
                            .internal_functions = g_ptr_array_new(),
                            .internal_libraries = g_ptr_array_new(),
                            .weak_libraries = g_ptr_array_new(),
                            .count_libraries = g_ptr_array_new(),
                            .environment = g_ptr_array_new(),
                            .tables = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
    g_ptr_array_add(set->probes, probe);
    return probe;
}

struct probe_type *probe_set_add_type(struct probe_set *set, const struct probe *probe,
                                      const char *name, enum probe_model model)
{
    struct probe_type *type = g_new(struct probe_type, 1);
    *type = (struct probe_type){.probe = probe,
                                .name = probe_set_text(set, name),
                                .number = set->types->len,
                                .model = model,
                                .is_shared = true,
                                .is_exact = true};
    g_ptr_array_add(set->types, type);
    return type;
}

struct probe_rule *probe_set_add_rule(struct probe_set *set, const struct probe *probe,
                                      struct probe_type *type, enum probe_action action)
{
    struct probe_rule *rule = g_new(struct probe_rule, 1);
    *rule = (struct probe_rule){
        .probe = probe, .type = type, .action = action, .functions = g_ptr_array_new()};
    if (type)
        type->actions |= 1U << action;
    g_ptr_array_add(set->rules, rule);
    return rule;
}

void probe_set_add_count(struct probe_set *set, const struct probe *probe, const char *name,
                         struct count_place place)
{
    struct probe_type *type = probe_set_add_type(set, probe, name, MODEL_COUNTED);
    type->place = place;
    type->is_exact = false;
    type->take = probe_set_add_rule(set, probe, type, PROBE_TAKE);
    type->release = probe_set_add_rule(set, probe, type, PROBE_RELEASE);
}

uint8_t probe_set_add_allocator(struct probe_set *set)
{
    return (uint8_t)(WIRE_ALLOCATOR_FIRST_NAMED + set->allocator_count++);
}

bool probe_set_check(const struct probe_set *set, GError **error)
{
    unsigned functions = 0;
    for (unsigned i = 0; i < set->rules->len; i++)
        functions += ((const struct probe_rule *)set->rules->pdata[i])->functions->len;
    const struct {
        const char *what;
        unsigned used, limit;
    } limits[] = {
        {"types", set->types->len, WIRE_MAX_TYPES},
        {"allocators", set->allocator_count, WIRE_ALLOCATORS - WIRE_ALLOCATOR_FIRST_NAMED},
        {"calls", set->rules->len, WIRE_MAX_RULES},
        {"function names", functions, WIRE_MAX_NAMES},
        {"functions that expressions call", set->helpers->len, WIRE_MAX_HELPERS},
        {"steps of expressions and entries of tables", set->steps->len, WIRE_MAX_STEPS},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        if (limits[i].used > limits[i].limit) {
            g_set_error(error, COLLECTOR_ERROR, 0, "the probes have %u %s, and the limit is %u",
                        limits[i].used, limits[i].what, limits[i].limit);
            return false;
        }
    }
    return true;
}

char **probe_set_environment(const struct probe_set *set, char **environment)
{
    for (unsigned i = 0; set && i < set->probes->len; i++) {
        const GPtrArray *words = ((const struct probe *)set->probes->pdata[i])->environment;
        for (unsigned k = 0; k + 1 < words->len; k += 2)
            environment =
                g_environ_setenv(environment, words->pdata[k], words->pdata[k + 1], false);
    }
    return environment;
}
