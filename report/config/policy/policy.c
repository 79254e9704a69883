/* Reads the policy file. */
#include "config/policy/policy.h"

#include "config/policy/leak_rules.h"
#include "input/date.h"

enum { POLICY_FORMAT = 1, STRING_BLOCK = 1024 };

struct policy *policy_new(void)
{
    struct policy *policy = g_new0(struct policy, 1);
    policy->fail_on = VIZ_SEVERITY_ERROR;
    policy->budgets = g_array_new(FALSE, FALSE, sizeof(struct budget));
    policy->suppressions = g_ptr_array_new_with_free_func(g_free);
    policy->rule_files = g_ptr_array_new();
    policy->strings = g_string_chunk_new(STRING_BLOCK);
    return policy;
}

void policy_free(struct policy *policy)
{
    g_array_unref(policy->budgets);
    g_ptr_array_unref(policy->suppressions);
    g_ptr_array_unref(policy->rule_files);
    g_string_chunk_free(policy->strings);
    json_file_free(policy->file);
    g_free(policy);
}

bool policy_require(struct policy *policy, const char *name, GError **error)
{
    enum kind kind;
    if (!kind_by_name(name, &kind, error))
        return false;
    if (!(kind_table[kind].traits & KIND_IS_OPTIONAL))
        return fail(error, "only \"stair-step\" and \"lost\" can be required, not \"%s\"", name);
    policy->is_required[kind] = true;
    return true;
}

static enum kind read_kind(struct item item, const char *name)
{
    GError *error = NULL;
    enum kind kind = 0;
    kind_by_name(name ?: "", &kind, &error);
    item_take_error(item, &error);
    return kind;
}

static void read_severities(struct policy *policy, struct item object)
{
    static const char *const names[] = {"error", "warning", "note", NULL};
    for (const char *key = NULL; (key = item_next_key(object, key));) {
        enum kind kind = read_kind(object, key);
        policy->sets_severity[kind] = true;
        policy->severities[kind] = item_choice(item_get(object, key), names, VIZ_SEVERITY_ERROR);
    }
}

static void read_thresholds(struct settings *settings, struct item object)
{
    for (const char *key = NULL; (key = item_next_key(object, key));) {
        GError *error = NULL;
        enum threshold threshold;
        if (threshold_by_name(key, &threshold, &error))
            settings->thresholds[threshold] =
                item_quantity(item_get(object, key), threshold_table[threshold].unit, 0);
        item_take_error(object, &error);
    }
}

static void read_expiry(struct policy *policy, struct suppression *suppression, struct item item)
{
    const char *text = item_text(item);
    GError *error = NULL;
    GDate date;
    if (text && date_parse(text, &date, &error)) {
        g_autoptr(GDateTime) last_second = g_date_time_new_utc(
            g_date_get_year(&date), g_date_get_month(&date), g_date_get_day(&date), 23, 59, 59);
        g_autofree char *day = g_date_time_format(last_second, "%F");
        suppression->expires = g_string_chunk_insert(policy->strings, day);
        suppression->is_expired =
            g_date_time_to_unix(last_second) < g_get_real_time() / G_USEC_PER_SEC;
    }
    item_take_error(item, &error);
}

static struct suppression *add_suppression(struct policy *policy, struct item object)
{
    struct suppression *suppression = g_new0(struct suppression, 1);
    g_ptr_array_add(policy->suppressions, suppression);
    g_autofree char *origin = item_origin(object);
    suppression->origin = g_string_chunk_insert(policy->strings, origin);
    suppression->selector = selector_read(object);
    suppression->reason = item_text(item_get(object, "reason"));
    return suppression;
}

static void read_suppression(struct settings *settings, struct item object)
{
    ITEM_ALLOW(object, "kind", "signature", SELECTOR_KEYS, "reason", "expires");
    struct suppression *suppression = add_suppression(settings->policy, object);
    struct item kind = item_get(object, "kind"), expires = item_get(object, "expires");
    item_need(object, "reason");
    suppression->signature = item_text(item_get(object, "signature"));
    suppression->has_kind = item_exists(kind);
    if (suppression->has_kind)
        suppression->kind = read_kind(kind, item_text(kind));
    read_expiry(settings->policy, suppression, expires);
    if (!suppression->has_kind && !suppression->signature &&
        selector_is_empty(&suppression->selector))
        item_fail(object, "this would suppress everything; add a \"signature\" or a \"function\"");
}

static void read_cache(struct settings *settings, struct item object)
{
    ITEM_ALLOW(object, SELECTOR_KEYS, "max_bytes", "max_count", "reason");
    struct policy *policy = settings->policy;
    struct suppression *cache = add_suppression(policy, object);
    struct budget budget = {.selector = cache->selector};
    cache->is_cache = cache->has_kind = true;
    cache->kind = KIND_STAIR_STEP;
    cache->reason = cache->reason ?: "a known cache, within its bounds";
    cache->max_bytes =
        budget_add(policy->budgets, budget, METRIC_PEAK_BYTES, item_get(object, "max_bytes"));
    cache->max_count =
        budget_add(policy->budgets, budget, METRIC_PEAK_COUNT, item_get(object, "max_count"));
    if (selector_is_empty(&cache->selector))
        item_fail(object, "say which cache this is, with a \"function\", \"type\" or \"tag\"");
    if (cache->max_bytes == INT64_MAX && cache->max_count == INT64_MAX)
        item_fail(object, "the cache has no \"max_bytes\" or \"max_count\"");
}

static void read_budget(struct settings *settings, struct item object)
{
    budgets_read(settings->policy->budgets, object);
}

static void read_wrapper(struct settings *settings, struct item item)
{
    g_ptr_array_add(settings->wrappers, g_strdup(item_text(item) ?: ""));
}

static void read_requirement(struct settings *settings, struct item item)
{
    GError *error = NULL;
    policy_require(settings->policy, item_text(item) ?: "", &error);
    item_take_error(item, &error);
}

static void read_each(struct settings *settings, struct item list,
                      void (*read)(struct settings *settings, struct item item))
{
    for (size_t i = 0; i < item_length(list); i++)
        read(settings, item_at(list, i));
}

static void read_rule_files(struct policy *policy, struct item list, const char *folder)
{
    for (size_t i = 0; i < item_length(list); i++) {
        struct item item = item_at(list, i);
        const char *name = item_text(item) ?: "";
        g_autofree char *path =
            g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
        GError *error = NULL;
        leak_rules_read(policy, path, &error);
        item_take_error(item, &error);
    }
}

bool policy_read(struct settings *settings, const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    settings->policy->place = (struct viz_frame){
        .file = g_string_chunk_insert(settings->policy->strings, whole), .line = 1};
    return policy_load(settings, json_file_read(path), folder, error);
}

bool policy_load(struct settings *settings, struct json_file *file, const char *folder,
                 GError **error)
{
    static const char *const failing[] = {"error", "warning", NULL};
    struct policy *policy = settings->policy;
    policy->file = file;
    struct item root = json_file_root(file);
    item_check_format(root, POLICY_FORMAT);
    ITEM_ALLOW(root, "format", "fail_on", "severity", "require", "budgets", "caches", "wrappers",
               "no_teardown", "thresholds", "suppressions", "suppression_files");

    policy->fail_on = item_choice(item_get(root, "fail_on"), failing, VIZ_SEVERITY_ERROR);
    settings->no_teardown = item_flag(item_get(root, "no_teardown"), false);
    read_severities(policy, item_get(root, "severity"));
    read_thresholds(settings, item_get(root, "thresholds"));
    read_each(settings, item_get(root, "require"), read_requirement);
    read_each(settings, item_get(root, "wrappers"), read_wrapper);
    read_each(settings, item_get(root, "budgets"), read_budget);
    read_each(settings, item_get(root, "caches"), read_cache);
    read_each(settings, item_get(root, "suppressions"), read_suppression);
    if (folder)
        read_rule_files(policy, item_get(root, "suppression_files"), folder);
    return json_file_check(file, error);
}
