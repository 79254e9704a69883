/* Quotes only where a shell needs it. */
#include "core/next_step.h"

char *shell_word(const char *text)
{
    return g_regex_match_simple("^[\\w./+:=,@%-]+$", text, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0)
               ? g_strdup(text)
               : g_shell_quote(text);
}

const char *next_step_reading(struct context *context, const char *command, const char *last)
{
    if (!context_kept_path(context))
        return NULL;
    g_autofree char *path = shell_word(context->path), *word = last ? shell_word(last) : NULL;
    g_autofree char *text = g_strjoin(" ", "track", command, path, word, NULL);
    return context_text(context, text);
}

/* The record has the words with spaces between, so only those are taken for its separators. */
const char *next_step_running(struct context *context, const char *command_and_options)
{
    g_auto(GStrv) recorded = g_strsplit(context->command, " ", -1);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "track %s --", command_and_options);
    for (char *const *word = context->settings->typed_command ?: recorded; *word; word++) {
        g_autofree char *quoted = shell_word(*word);
        g_string_append_printf(text, " %s", quoted);
    }
    return context_text(context, text->str);
}
