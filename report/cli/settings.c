/* Lays the command line over the policy, and that over the defaults. */
#include "cli/settings.h"

#include "config/manifest/manifest.h"
#include "config/policy/leak_rules.h"

#include <string.h>

struct settings *settings_new(void)
{
    struct settings *settings = g_new0(struct settings, 1);
    settings->wrappers = g_ptr_array_new_with_free_func(g_free);
    settings->policy = policy_new();
    for (unsigned i = 0; i < THRESHOLD_LIMIT; i++)
        settings->thresholds[i] = threshold_table[i].fallback;
    return settings;
}

void settings_free(struct settings *settings)
{
    g_ptr_array_unref(settings->wrappers);
    policy_free(settings->policy);
    manifest_free(settings->manifest);
    g_free(settings);
}

static bool set_threshold(struct settings *settings, const char *assignment, GError **error)
{
    const char *equals = strchr(assignment, '=');
    if (!equals)
        return fail(error, "--set needs NAME=VALUE, not \"%s\"", assignment);
    g_autofree char *name = g_strndup(assignment, equals - assignment);
    enum threshold threshold;
    if (!threshold_by_name(name, &threshold, error))
        return false;
    if (quantity_parse(equals + 1, threshold_table[threshold].unit,
                       &settings->thresholds[threshold], error))
        return true;
    g_prefix_error(error, "--set %s: ", name);
    return false;
}

static bool apply_manifests(struct invocation *invocation, GError **error)
{
    struct settings *settings = invocation->settings;
    for (const char *const *path = invocation_values(invocation, "manifest"); *path; path++) {
        settings->manifest = settings->manifest ?: manifest_new();
        if (!manifest_load(settings->manifest, json_file_read(*path), error))
            return false;
    }
    settings->platform = invocation_option(invocation, "platform");
    if (settings->platform && !settings->manifest)
        return fail(error, "--platform needs --manifest FILE, which gives the platform's sizes");
    const GArray *budgets = settings->policy->budgets;
    for (unsigned i = 0; settings->manifest && i < budgets->len; i++) {
        const char *platform = g_array_index(budgets, struct budget, i).platform;
        if (platform && !manifest_check_platform(settings->manifest, platform, error))
            return false;
    }
    return !settings->platform ||
           manifest_check_platform(settings->manifest, settings->platform, error);
}

bool settings_read(struct invocation *invocation, GError **error)
{
    struct settings *settings = invocation->settings;
    const char *policy = invocation_option(invocation, "policy");
    if (policy && !policy_read(settings, policy, error))
        return false;
    settings->no_teardown |= invocation_option(invocation, "no-teardown") != NULL;
    for (const char *const *glob = invocation_values(invocation, "wrapper"); *glob; glob++)
        g_ptr_array_add(settings->wrappers, g_strdup(*glob));
    for (const char *const *path = invocation_values(invocation, "suppressions"); *path; path++)
        if (!leak_rules_read(settings->policy, *path, error))
            return false;
    for (const char *const *text = invocation_values(invocation, "set"); *text; text++)
        if (!set_threshold(settings, *text, error))
            return false;
    return apply_manifests(invocation, error);
}
