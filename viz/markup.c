/* The one place where text is escaped for HTML, SVG and other XML. */
#include "markup.h"

#include <string.h>

static void append_escaped(GString *out, const char *text)
{
    g_autofree char *printable = viz_printable(text ?: "");
    g_autofree char *escaped = g_markup_escape_text(printable, -1);
    g_string_append(out, escaped);
}

/* Gives the length of the conversion at `format`. */
static size_t append_argument(GString *out, const char *format, va_list *arguments)
{
    size_t length = strcspn(format, "sduf") + 1;
    char letter = format[length - 1];
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    if (letter == 's')
        append_escaped(out, va_arg(*arguments, const char *));
    else if (letter == 'f')
        g_string_append(out,
                        g_ascii_formatd(number, sizeof number, "%.1f", va_arg(*arguments, double)));
    else if (letter == 'u')
        g_string_append_printf(out, "%u", va_arg(*arguments, unsigned));
    else if (format[1] == 'l')
        g_string_append_printf(out, "%" G_GINT64_FORMAT, va_arg(*arguments, int64_t));
    else
        g_string_append_printf(out, "%d", va_arg(*arguments, int));
    return length;
}

void markup(GString *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    while (*format) {
        size_t length = strcspn(format, "%");
        g_string_append_len(out, format, (gssize)length);
        format += length;
        if (*format)
            format += append_argument(out, format, &arguments);
    }
    va_end(arguments);
}
