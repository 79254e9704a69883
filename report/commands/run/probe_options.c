/* Reads --probe, --refs, --allocator, --frame-on and --cycle-on. */
#include "commands/run/probe_options.h"

#include "config/probes/probe_file.h"

#include <string.h>

static struct probe *add_option(struct probe_set *set, const char *option, const char *value)
{
    g_autofree char *name = g_strdup_printf("--%s %s", option, value);
    for (unsigned i = 0; i < set->probes->len; i++)
        if (g_str_equal(((struct probe *)set->probes->pdata[i])->name, name))
            return NULL;
    struct probe *probe = probe_set_add_probe(set, name);
    probe->is_option = true;
    return probe;
}

/* The first colon that is not part of a C++ name, or NULL. */
static const char *next_colon(const char *text)
{
    const char *at = strchr(text, ':');
    while (at && strspn(at, ":") == 2)
        at = strchr(at + 2, ':');
    return at;
}

/* `side` is FUNCTION or FUNCTION@EXPRESSION. */
static bool add_side(struct probe_set *set, struct probe_type *type, enum probe_action action,
                     const char *side, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(side, "@", 2);
    if (!parts[0] || !*g_strstrip(parts[0]))
        return fail(error, "a function's name is missing");
    struct probe_rule *rule = probe_set_add_rule(set, type->probe, type, action);
    g_ptr_array_add(rule->functions, (char *)probe_set_text(set, parts[0]));
    unsigned inputs = INPUT_ARGUMENTS | (action == PROBE_TAKE ? INPUT_RESULT : 0);
    rule->object = probe_compile(set, rule, parts[1] ?: "arg0", inputs, error);
    return rule->object;
}

/* texture_retain:texture_release counts "texture" objects. */
static char *type_name(const char *retain, const char *release)
{
    size_t shared = 0, length = 0;
    for (; retain[shared] && retain[shared] == release[shared]; shared++)
        if ((retain[shared] == '_' || retain[shared] == ':') && shared && retain[shared - 1] != ':')
            length = shared;
    return length ? g_strndup(retain, length) : g_strdup("object");
}

static bool add_pair(struct probe_set *set, const char *pair, GError **error)
{
    const char *separator = next_colon(pair);
    if (!separator || separator[1] == ':' || next_colon(separator + 1))
        return fail(error, "expected RETAIN:RELEASE, such as texture_retain:texture_release");
    struct probe *probe = add_option(set, "refs", pair);
    if (!probe)
        return true;
    g_autofree char *retain = g_strndup(pair, (size_t)(separator - pair));
    if (g_str_equal(retain, separator + 1))
        return fail(error, "one function cannot both retain and release");
    g_autofree char *name = type_name(retain, separator + 1);
    struct probe_type *type = probe_set_add_type(set, probe, name, MODEL_COUNTED);
    if (!add_side(set, type, PROBE_TAKE, retain, error) ||
        !add_side(set, type, PROBE_RELEASE, separator + 1, error))
        return false;
    probe_set_learn_count(set, type);
    return true;
}

/* The allocator that has this function already, or 0. */
static uint8_t allocator_with(const struct probe_set *set, const char *function)
{
    for (unsigned i = 0; i < set->rules->len; i++) {
        const struct probe_rule *rule = set->rules->pdata[i];
        if (rule->allocator && g_str_equal(rule->functions->pdata[0], function))
            return rule->allocator;
    }
    return 0;
}

/* A function on both sides reallocates, for the allocator that was named last. */
static uint8_t choose_allocator(struct probe_set *set, const char *alloc, const char *release)
{
    const struct probe_rule *last = set->rules->pdata[set->rules->len - 1];
    return allocator_with(set, release) ?: allocator_with(set, alloc) ?:
           g_str_equal(alloc, release) && last->allocator ? last->allocator : probe_set_add_allocator(set);
}

static struct probe_rule *add_function(struct probe_set *set, const struct probe *probe,
                                       enum probe_action action, uint8_t allocator,
                                       const char *name)
{
    struct probe_rule *rule = probe_set_add_rule(set, probe, NULL, action);
    rule->allocator = allocator;
    g_ptr_array_add(rule->functions, (char *)probe_set_text(set, name));
    return rule;
}

static bool add_allocator(struct probe_set *set, const char *text, GError **error)
{
    const char *first = next_colon(text), *second = first ? next_colon(first + 1) : NULL;
    if (!first || first[1] == ':')
        return fail(error,
                    "expected ALLOC:FREE or ALLOC:FREE:SIZE, such as slab_alloc:slab_free:64");
    g_autofree char *left = g_strndup(text, (size_t)(first - text));
    g_autofree char *right =
        second ? g_strndup(first + 1, (size_t)(second - first - 1)) : g_strdup(first + 1);
    g_auto(GStrv) alloc = g_strsplit(left, "@", 2);
    g_auto(GStrv) release = g_strsplit(right, "@", 2);
    if (!alloc[0] || !*g_strstrip(alloc[0]) || !release[0] || !*g_strstrip(release[0]))
        return fail(error, "a function's name is missing");
    bool moves = g_str_equal(alloc[0], release[0]);
    if (moves && (!second || alloc[1]))
        return fail(error, "a function that reallocates must return the block, and needs a SIZE, "
                           "as in my_realloc:my_realloc:arg1");
    struct probe *probe = add_option(set, "allocator", text);
    if (!probe)
        return true;
    uint8_t allocator = choose_allocator(set, alloc[0], release[0]);
    struct probe_rule *gives =
        add_function(set, probe, moves ? PROBE_REALLOCATE : PROBE_ALLOCATE, allocator, alloc[0]);
    struct probe_rule *takes =
        moves ? gives : add_function(set, probe, PROBE_DEALLOCATE, allocator, release[0]);
    const unsigned afterwards = INPUT_ARGUMENTS | INPUT_RESULT;
    if (alloc[1] && !(gives->object = probe_compile(set, gives, alloc[1], afterwards, error)))
        return false;
    gives->bytes = probe_compile(set, gives, second ? second + 1 : "arg0", afterwards, error);
    if (gives->bytes)
        takes->object = probe_compile(set, takes, release[1] ?: "arg0", INPUT_ARGUMENTS, error);
    return gives->bytes && takes->object;
}

static bool add_marks(struct probe_set *set, const struct invocation *invocation,
                      const char *option, enum probe_action action, GError **error)
{
    for (const char *const *name = invocation_values(invocation, option); *name; name++) {
        if (!**name)
            return fail(error, "--%s: a function's name is missing", option);
        struct probe *probe = add_option(set, option, *name);
        if (probe)
            g_ptr_array_add(probe_set_add_rule(set, probe, NULL, action)->functions,
                            (char *)probe_set_text(set, *name));
    }
    return true;
}

bool probe_options_read(struct invocation *invocation, GError **error)
{
    struct probe_set *set = invocation->probes = probe_set_new();
    for (const char *const *name = invocation_values(invocation, "probe"); *name; name++)
        if (!probe_file_add(set, *name, error))
            return false;
    for (const char *const *pair = invocation_values(invocation, "refs"); *pair; pair++) {
        if (!add_pair(set, *pair, error)) {
            g_prefix_error(error, "--refs %s: ", *pair);
            return false;
        }
    }
    for (const char *const *text = invocation_values(invocation, "allocator"); *text; text++) {
        if (!add_allocator(set, *text, error)) {
            g_prefix_error(error, "--allocator %s: ", *text);
            return false;
        }
    }
    if (!add_marks(set, invocation, "frame-on", PROBE_FRAME, error) ||
        !add_marks(set, invocation, "cycle-on", PROBE_CYCLE, error) || !probe_set_check(set, error))
        return false;
    if (!set->probes->len)
        g_clear_pointer(&invocation->probes, probe_set_free);
    return true;
}
