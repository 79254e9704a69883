/* A rule lists the innermost frames, from the allocator outward; "..." stands for any number. */
#include "config/policy/valgrind_rules.h"

#include "core/tool_frames.h"
#include "input/text_file.h"

#include <string.h>

/* The lines of a rule. */
enum { NAME, KIND, FIRST_DETAIL };

static const char any_frames[] = "...", kinds_prefix[] = "match-leak-kinds:";

/* Where valgrind's replacements of the allocators are. */
static const char allocator_module[] = "/usr/libexec/valgrind/vgpreload_memcheck-amd64-linux.so";

char *rule_lines_next(struct rule_lines *lines)
{
    while (*lines->rest) {
        size_t length = strcspn(lines->rest, "\n");
        g_autofree char *line = g_strstrip(g_strndup(lines->rest, length));
        lines->rest += length + (lines->rest[length] == '\n');
        lines->number++;
        if (*line && *line != '#')
            return g_steal_pointer(&line);
    }
    return NULL;
}

static bool has_item(const char *list, const char *item)
{
    g_auto(GStrv) items = g_strsplit_set(list, ", \t", -1);
    return g_strv_contains((const char *const *)items, item);
}

/* As in "Memcheck,Helgrind:Leak". */
static bool is_about_leaks(const char *kind)
{
    g_autofree char *tools = g_strndup(kind, strcspn(kind, ":"));
    return g_str_equal(kind + strlen(tools), ":Leak") && has_item(tools, "Memcheck");
}

static bool is_caller(const char *line)
{
    return g_str_equal(line, any_frames) || g_str_has_prefix(line, "fun:") ||
           g_str_has_prefix(line, "obj:") || g_str_has_prefix(line, "src:");
}

static bool read_body(struct rule_lines *lines, const char *origin, GPtrArray *body, GError **error)
{
    for (char *next; (next = rule_lines_next(lines));) {
        g_autofree char *line = next;
        if (g_str_equal(line, "}"))
            return body->len > KIND ||
                   fail(error, "%s:1: this rule needs a name and a kind", origin);
        if (g_str_equal(line, "{"))
            break;
        if (body->len == KIND && !strchr(line, ':'))
            return fail(error, "%s:%u:1: expected a kind like \"Memcheck:Leak\", not \"%.60s\"",
                        lines->name, lines->number, line);
        if (body->len > KIND && is_about_leaks(body->pdata[KIND]) && !is_caller(line) &&
            !g_str_has_prefix(line, kinds_prefix))
            return fail(error, "%s:%u:1: expected fun:, obj:, src: or \"...\", not \"%.60s\"",
                        lines->name, lines->number, line);
        g_ptr_array_add(body, g_steal_pointer(&line));
    }
    return fail(error, "%s:1: this rule has no \"}\"", origin);
}

bool valgrind_rule_parse(struct policy *policy, const char *origin, struct rule_lines *lines,
                         GError **error)
{
    g_autoptr(GPtrArray) body = g_ptr_array_new_with_free_func(g_free);
    if (!read_body(lines, origin, body, error))
        return false;
    if (!is_about_leaks(body->pdata[KIND]))
        return true;
    const char *kinds = "all";
    g_autoptr(GString) callers = g_string_new(NULL);
    for (unsigned i = FIRST_DETAIL; i < body->len; i++) {
        const char *line = body->pdata[i];
        if (is_caller(line))
            g_string_append_printf(callers, "%s\n", line);
        else
            kinds = line + strlen(kinds_prefix);
    }
    if (!callers->len)
        return fail(error, "%s:1: this rule names no frame", origin);
    struct suppression rule = {.origin = g_string_chunk_insert(policy->strings, origin),
                               .reason = g_string_chunk_insert(policy->strings, body->pdata[NAME]),
                               .callers = g_string_chunk_insert(policy->strings, callers->str),
                               .spares_lost =
                                   !has_item(kinds, "all") && !has_item(kinds, "definite")};
    if (!has_item(kinds, "none"))
        g_ptr_array_add(policy->suppressions, g_memdup2(&rule, sizeof rule));
    return true;
}

static bool matches(const char *pattern, const char *text)
{
    return text && g_pattern_match_simple(pattern, text);
}

static bool matches_function(char *pattern, const struct tool_frame *frame)
{
    pattern[strcspn(pattern, "@")] = '\0'; /* a symbol's version */
    const char *name = frame->function;
    if (frame->is_allocator && !name)
        return strstr(pattern, "alloc") || strstr(pattern, "align") || strchr(pattern, '*') ||
               g_str_has_prefix(pattern, "_Zn");
    for (char **alias = frame->aliases; alias && *alias; alias++)
        if (matches(pattern, *alias))
            return true;
    if (matches(pattern, frame->symbol ?: name ?: "???"))
        return true;
    if (!name)
        return false;
    /* valgrind shows an inlined function by its plain name. */
    const char *scope = g_strrstr(name, "::");
    if (frame->is_inlined || !g_str_has_prefix(frame->symbol ?: "", "_Z"))
        return matches(pattern, scope ? scope + 2 : name) ||
               (g_str_has_prefix(name, "__libc_start_") && matches(pattern, "(below main)"));
    return false;
}

static bool matches_source(char *pattern, const struct tool_frame *frame)
{
    char *colon = strrchr(pattern, ':');
    if (!frame->file || (colon && g_ascii_strtoull(colon + 1, NULL, 10) != frame->line))
        return false;
    if (colon)
        *colon = '\0';
    g_autofree char *name = g_path_get_basename(frame->file);
    return matches(pattern, name);
}

static bool matches_frame(const char *caller, size_t length, const struct tool_frame *frame)
{
    enum { PREFIX = sizeof "fun:" - 1 };
    g_autofree char *pattern = g_strndup(caller + PREFIX, length - PREFIX);
    if (*caller == 'f')
        return matches_function(pattern, frame);
    if (*caller == 's')
        return matches_source(pattern, frame);
    return frame->is_allocator
               ? matches(pattern, allocator_module)
               : matches(pattern, frame->module ?: "???") || matches(pattern, frame->real_module);
}

/* Some of valgrind's allocators go on to another, which then comes first or stands alone. */
static bool is_inner_allocator(const char *callers, const char *called)
{
    if (called && g_str_has_prefix(called, "realloc"))
        return g_str_has_prefix(callers, "fun:malloc\n") ||
               g_str_has_prefix(callers, "fun:realloc\n");
    return called && (strstr(called, "align") || g_str_has_suffix(called, "valloc")) &&
           g_str_has_prefix(callers, "fun:memalign\n");
}

/*
 * Keeps the set of frames at which the next line may match. Rules are written with and without
 * inlined frames, so those may be passed over.
 */
bool valgrind_callers_match(const char *callers, const GPtrArray *frames)
{
    g_autofree bool *may_be_at = g_new0(bool, frames->len + 1);
    const struct tool_frame *const *all = (const struct tool_frame *const *)frames->pdata;
    bool is_open = may_be_at[0] = frames->len > 0;
    for (size_t length; is_open && *callers; callers += length + 1) {
        length = strcspn(callers, "\n");
        bool is_any = *callers == '.';
        for (unsigned i = 0; i < frames->len; i++)
            may_be_at[i + 1] |= may_be_at[i] && (is_any || all[i]->is_inlined);
        if (is_any)
            continue;
        is_open = false;
        for (unsigned i = frames->len; i-- > 0;)
            is_open |= may_be_at[i + 1] = may_be_at[i] && matches_frame(callers, length, all[i]);
        is_open |= may_be_at[0] = may_be_at[0] && is_inner_allocator(callers, all[0]->function);
        may_be_at[1] |= may_be_at[0];
    }
    return is_open;
}
