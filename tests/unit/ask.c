/* Runs a test's SQL on the record's own connection. */
#include "ask.h"

#include "store/backlog.h"

static int append_row(void *text, int count, char **values, char **names)
{
    (void)names;
    for (int i = 0; i < count; i++)
        g_string_append_printf(text, "%s%s", ((GString *)text)->len ? " " : "",
                               values[i] ?: "NULL");
    return SQLITE_OK;
}

G_GNUC_PRINTF(2, 0) static char *ask(struct record *record, const char *format, va_list arguments)
{
    if (record->backlog)
        backlog_catch_up(record->backlog);
    g_autofree char *sql = g_strdup_vprintf(format, arguments);
    GString *text = g_string_new(NULL);
    if (sqlite3_exec(record->db, sql, append_row, text, NULL) != SQLITE_OK)
        g_error("%s: %s", sql, sqlite3_errmsg(record->db));
    return g_string_free(text, FALSE);
}

char *ask_text(struct record *record, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = ask(record, format, arguments);
    va_end(arguments);
    return text;
}

int64_t ask_number(struct record *record, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = ask(record, format, arguments);
    va_end(arguments);
    g_assert(*text);
    return g_ascii_strtoll(text, NULL, 10);
}
