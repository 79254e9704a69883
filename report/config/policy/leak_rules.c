/* Reads other tools' suppression files, and matches LeakSanitizer's patterns as it does. */
#include "config/policy/leak_rules.h"

#include "config/policy/valgrind_rules.h"
#include "core/arrays.h"
#include "core/tool_frames.h"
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

/* Records of 0.1 have no parameter lists, so there "take(int)" becomes "take$". */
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

/* The sanitizer's own functions have a prefix in some versions. */
static bool matches_allocator(const char *pattern, const struct tool_frame *frame)
{
    char intercepted[64];
    g_snprintf(intercepted, sizeof intercepted, "__interceptor_%s", frame->function ?: "");
    return leak_pattern_matches(pattern, frame->full_name) ||
           (frame->function == frame->full_name && leak_pattern_matches(pattern, intercepted));
}

static bool matches_caller(const char *pattern, const struct tool_frame *frame)
{
    return leak_pattern_matches(pattern, frame->full_name) ||
           leak_pattern_matches(pattern, frame->file) ||
           leak_pattern_matches(pattern, frame->real_module) ||
           leak_pattern_matches(pattern, frame->module ?: "<unknown module>");
}

static bool matches_frames(const char *pattern, const GPtrArray *frames, bool has_parameters)
{
    g_autofree char *name_pattern = has_parameters ? NULL : without_parameters(pattern);
    EACH_POINTER (const struct tool_frame, frame, frames) {
        if (frame->is_allocator ? frame->function && matches_allocator(pattern, frame)
                                : matches_caller(pattern, frame))
            return true;
        if (name_pattern && leak_pattern_matches(name_pattern, frame->function))
            return true;
    }
    return false;
}

bool is_leak_rule(const struct suppression *rule)
{
    return rule->leak_pattern || rule->callers;
}

bool leak_rule_matches(const struct suppression *rule, const struct context *context,
                       const struct viz_stack *stack)
{
    const GPtrArray *frames = stack_cache_tool_frames(context->stacks, stack);
    return rule->callers ? valgrind_callers_match(rule->callers, frames)
                         : matches_frames(rule->leak_pattern, frames, context->has_symbols);
}

void leak_rule_set_pattern(struct suppression *rule, GStringChunk *strings, const char *pattern)
{
    g_autofree char *line = g_strconcat("leak:", pattern, NULL);
    char *closed_up = g_string_chunk_insert(strings, pattern);
    close_up_angles(closed_up);
    rule->reason = g_string_chunk_insert(strings, line);
    rule->leak_pattern = closed_up;
}

static bool add_rule(struct policy *policy, const char *origin, const char *line, GError **error)
{
    static const char prefix[] = "leak:";
    if (!g_str_has_prefix(line, prefix))
        return fail(
            error,
            "%s:1: expected \"leak:PATTERN\", valgrind's \"{\" or a # comment, not \"%.60s\"",
            origin, line);
    if (!line[strlen(prefix)])
        return fail(error, "%s:%zu: the pattern is missing", origin, sizeof prefix);
    struct suppression *rule = g_new0(struct suppression, 1);
    rule->origin = g_string_chunk_insert(policy->strings, origin);
    leak_rule_set_pattern(rule, policy->strings, line + strlen(prefix));
    g_ptr_array_add(policy->suppressions, rule);
    return true;
}

bool leak_rules_parse(struct policy *policy, const char *name, const char *text, GError **error)
{
    struct rule_lines lines = {.name = name, text};
    for (char *next; (next = rule_lines_next(&lines));) {
        g_autofree char *line = next, *origin = g_strdup_printf("%s:%u", name, lines.number);
        if (g_str_equal(line, "{") ? !valgrind_rule_parse(policy, origin, &lines, error)
                                   : !add_rule(policy, origin, line, error))
            return false;
    }
    return true;
}

bool leak_rules_read(struct policy *policy, const char *path, GError **error)
{
    g_autofree char *text = text_file_read(path, error);
    g_ptr_array_add(policy->rule_files, g_string_chunk_insert(policy->strings, path));
    return text && leak_rules_parse(policy, path, text, error);
}
