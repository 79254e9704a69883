/* Escapes what is not UTF-8. */
#include "base/text.h"

#include <glib.h>

char *text_escape_invalid(const char *bytes)
{
    GString *text = g_string_new(NULL);
    for (const char *invalid; !g_utf8_validate(bytes, -1, &invalid); bytes = invalid + 1) {
        g_string_append_len(text, bytes, invalid - bytes);
        g_string_append_printf(text, "\\x%02x", (unsigned char)*invalid);
    }
    return g_string_free(g_string_append(text, bytes), FALSE);
}
