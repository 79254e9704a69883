/* Parses numbers with units. */
#include "input/quantity.h"

#include <math.h>
#include <string.h>

#define LARGEST 0x1p53

struct suffix {
    const char *names; /* between spaces; the case does not matter */
    double factor;
};

/* As in GNU coreutils, K is 1024 and KB is 1000. */
static const struct suffix sizes[] = {{" b byte bytes ", 1},  {" k ki kib ", 0x1p10},
                                      {" m mi mib ", 0x1p20}, {" g gi gib ", 0x1p30},
                                      {" t ti tib ", 0x1p40}, {" kb ", 1e3},
                                      {" mb ", 1e6},          {" gb ", 1e9},
                                      {" tb ", 1e12},         {0}};
static const struct suffix times[] = {{" ns ", 1},  {" us µs ", 1e3}, {" ms ", 1e6},
                                      {" s ", 1e9}, {" min ", 60e9},  {" h ", 3600e9},
                                      {0}};
static const struct suffix shares[] = {{" % ", 0.01}, {0}};
static const struct suffix none[] = {{0}};

static const struct {
    const struct suffix *suffixes;
    const char *expected;
} units[] = {
    [UNIT_COUNT] = {none, "a whole number such as 1000"},
    [UNIT_BYTES] = {sizes, "a size such as 4096 or \"1.5 MiB\""},
    [UNIT_DURATION] = {times, "a time such as \"250 ms\""},
    [UNIT_SHARE] = {shares, "a share from 0 to 1, or a percentage such as \"5%\""},
    [UNIT_NUMBER] = {none, "a number such as 2.5"},
};

/* Also skips the no-break spaces that word processors put before a unit. */
static const char *skip_spaces(const char *text)
{
    while (g_unichar_isspace(g_utf8_get_char(text)))
        text = g_utf8_next_char(text);
    return text;
}

/* 0 if the suffix is unknown. */
static double factor_of(const char *suffix, enum unit unit)
{
    g_autofree char *name = g_strchomp(g_ascii_strdown(suffix, -1));
    if (!*name)
        return unit != UNIT_DURATION;
    g_autofree char *word = g_strconcat(" ", name, " ", NULL);
    for (const struct suffix *known = units[unit].suffixes; known->names; known++)
        if (!strchr(name, ' ') && strstr(known->names, word))
            return known->factor;
    return 0;
}

static bool parse(const char *text, enum unit unit, double *value)
{
    if (!g_utf8_validate(text, -1, NULL))
        return false;
    const char *start = skip_spaces(text);
    char *end;
    double number = g_ascii_strtod(start, &end);
    /* strtod would also take signs, "inf" and hexadecimal. */
    if (end == start || (!g_ascii_isdigit(*start) && *start != '.') || strpbrk(start, "xX"))
        return false;
    double factor = factor_of(skip_spaces(end), unit);
    bool is_whole = unit == UNIT_COUNT || unit == UNIT_BYTES;
    *value = is_whole ? round(number * factor) : number * factor;
    return factor != 0 && !(is_whole && factor == 1 && number != *value) &&
           !(unit == UNIT_SHARE && *value > 1);
}

bool quantity_parse(const char *text, enum unit unit, double *value, GError **error)
{
    double parsed;
    if (!parse(text, unit, &parsed))
        return fail(error, "expected %s, not \"%.60s\"", units[unit].expected, text);
    if (parsed > LARGEST)
        return fail(error, "\"%.60s\" is too large; the limit is 2^53", text);
    *value = parsed;
    return true;
}
