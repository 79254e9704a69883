/* Reads a date only if its day and month cannot be mistaken. g_date_set_parse would guess. */
#include "input/date.h"

#include <string.h>
#include <time.h>

bool date_parse(const char *text, GDate *date, GError **error)
{
    // clang-format off
    static const char *const formats[] = {
        "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d-%m-%Y", "%d/%m/%Y", "%d.%m.%Y", "%m-%d-%Y",
        "%m/%d/%Y", "%m.%d.%Y", "%d %b %Y", "%d-%b-%Y", "%b %d %Y", "%b %d, %Y"};
    // clang-format on
    enum { TM_FIRST_YEAR = 1900, LONGEST_SHOWN = 60 };
    g_autofree char *bare = g_strstrip(g_strdup(text));
    g_date_clear(date, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        struct tm parts = {0};
        const char *rest = strptime(bare, formats[i], &parts);
        int day = parts.tm_mday, month = parts.tm_mon + 1, year = parts.tm_year + TM_FIRST_YEAR;
        /* A spreadsheet adds a time of midnight. A year of two digits could be a day. */
        if (!rest || !g_regex_match_simple("^([T ]00:00(:00(\\.0+)?)?Z?)?$", rest, 0, 0) ||
            year < TM_FIRST_YEAR || !g_date_valid_dmy(day, month, year))
            continue;
        if (g_date_valid(date) && g_date_get_day(date) != day)
            return fail(error, "\"%.*s\" has its day and month in either order; write YYYY-MM-DD",
                        LONGEST_SHOWN, text);
        g_date_set_dmy(date, day, month, year);
    }
    return g_date_valid(date) ||
           fail(error, "expected a date as YYYY-MM-DD, not \"%.*s\"", LONGEST_SHOWN, text);
}
