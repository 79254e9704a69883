/* Reads --probe, --refs, --frame-on and --cycle-on. */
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

/* The one colon that is not part of a C++ name, or NULL. */
static const char *find_separator(const char *pair)
{
    const char *found = NULL;
    for (const char *at = pair; (at = strchr(at, ':')); at += strspn(at, ":")) {
        if (strspn(at, ":") == 2)
            continue;
        if (found || at[1] == ':')
            return NULL;
        found = at;
    }
    return found;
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
    const char *separator = find_separator(pair);
    if (!separator)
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
    if (!add_marks(set, invocation, "frame-on", PROBE_FRAME, error) ||
        !add_marks(set, invocation, "cycle-on", PROBE_CYCLE, error) || !probe_set_check(set, error))
        return false;
    if (!set->probes->len)
        g_clear_pointer(&invocation->probes, probe_set_free);
    return true;
}
