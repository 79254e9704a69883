/* Makes users' text harmless, and measures and cuts it as a terminal would show it. */
#include <viz.h>

#include <string.h>

/* Besides C0 and C1: line separators, the marks that reorder text, and what XML forbids. */
static bool is_harmful(gunichar c)
{
    return g_unichar_iscntrl(c) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069) ||
           c == 0xfffe || c == 0xffff;
}

char *viz_printable(const char *text)
{
    GString *out = g_string_new(NULL);
    while (*text) {
        gunichar c = g_utf8_get_char_validated(text, -1);
        bool invalid = c == (gunichar)-1 || c == (gunichar)-2;
        const char *next = invalid ? text + 1 : g_utf8_next_char(text);
        if (invalid || (c < 0x80 && is_harmful(c)))
            g_string_append_printf(out, "\\x%02x", (unsigned char)*text);
        else if (is_harmful(c))
            g_string_append_printf(out, "\\u%04x", c);
        else
            g_string_append_len(out, text, next - text);
        text = next;
    }
    return g_string_free(out, FALSE);
}

static size_t character_width(const char *at)
{
    gunichar c = g_utf8_get_char(at);
    return c < 0x80 ? 1 : g_unichar_iszerowidth(c) ? 0 : 1 + g_unichar_iswide(c);
}

size_t viz_width(const char *text)
{
    g_autofree char *shown = viz_printable(text);
    size_t width = 0;
    for (const char *at = shown; *at; at = g_utf8_next_char(at))
        width += character_width(at);
    return width;
}

char *viz_fit(const char *text, size_t columns)
{
    if (viz_width(text) <= columns)
        return viz_printable(text);
    g_autofree char *shown = viz_printable(text);
    int dots = (int)MIN(columns, strlen("..."));
    const char *end = shown;
    for (size_t width = dots; (width += character_width(end)) <= columns;)
        end = g_utf8_next_char(end);
    return g_strdup_printf("%.*s%.*s", (int)(end - shown), shown, dots, "...");
}
