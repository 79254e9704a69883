/* Reads LeakSanitizer's suppression files. */
#include "config/policy/leak_rules.h"

#include "input/text_file.h"

#include <string.h>

bool leak_pattern_matches(const char *pattern, const char *text)
{
    if (!text)
        return false;
    bool floats = *pattern != '^';
    for (pattern += !floats;; floats = true) {
        size_t length = strcspn(pattern, "*$"), rest = strlen(text);
        if (length > rest)
            return false;
        if (pattern[length] == '$')
            return (floats || length == rest) && memcmp(text + rest - length, pattern, length) == 0;
        text = memmem(text, floats ? rest : length, pattern, length);
        if (!text || !pattern[length])
            return text != NULL;
        text += length;
        pattern += length + 1;
    }
}

/* LeakSanitizer's names have parameter lists and ours do not: "take(int)" becomes "take$". */
static char *without_parameters(const char *pattern)
{
    for (const char *at = pattern; (at = strchr(at, '(')); at++) {
        g_autofree char *name = g_strndup(pattern, (size_t)(at - pattern));
        if (name[strspn(name, "^")] && !g_str_has_suffix(name, "*") &&
            !g_str_has_suffix(name, "operator") && !g_str_has_prefix(at, "(anonymous"))
            return g_strconcat(name, "$", NULL);
    }
    return NULL;
}

bool leak_pattern_matches_stack(const char *pattern, const struct viz_stack *stack)
{
    g_autofree char *name_pattern = without_parameters(pattern);
    for (size_t i = 0; i < stack->count; i++) {
        const struct viz_frame *frame = stack->frames[i];
        if (leak_pattern_matches(pattern, frame->function) ||
            (name_pattern && leak_pattern_matches(name_pattern, frame->function)) ||
            leak_pattern_matches(pattern, frame->file) ||
            leak_pattern_matches(pattern, frame->module))
            return true;
    }
    return false;
}

static bool add_rule(struct policy *policy, const char *origin, const char *line, GError **error)
{
    static const char prefix[] = "leak:";
    if (!g_str_has_prefix(line, prefix))
        return fail(error, "%s:1: expected \"leak:PATTERN\" or a # comment, not \"%.60s\"", origin,
                    line);
    if (!line[strlen(prefix)])
        return fail(error, "%s:%zu: the pattern is missing", origin, sizeof prefix);
    struct suppression *rule = g_new0(struct suppression, 1);
    rule->origin = g_string_chunk_insert(policy->strings, origin);
    rule->reason = g_string_chunk_insert(policy->strings, line);
    rule->leak_pattern = rule->reason + strlen(prefix);
    g_ptr_array_add(policy->suppressions, rule);
    return true;
}

bool leak_rules_parse(struct policy *policy, const char *name, const char *text, GError **error)
{
    for (unsigned number = 1; *text; number++) {
        size_t length = strcspn(text, "\n");
        g_autofree char *line = g_strstrip(g_strndup(text, length));
        g_autofree char *origin = g_strdup_printf("%s:%u", name, number);
        if (*line && *line != '#' && !add_rule(policy, origin, line, error))
            return false;
        text += length + (text[length] == '\n');
    }
    return true;
}

bool leak_rules_read(struct policy *policy, const char *path, GError **error)
{
    g_autofree char *text = text_file_read(path, error);
    g_ptr_array_add(policy->rule_files, g_string_chunk_insert(policy->strings, path));
    return text && leak_rules_parse(policy, path, text, error);
}
