/* Reads a record's numbers: the JSON arrays in which it packs its lists, and sizes. */
#ifndef REPORT_NUMBERS_H
#define REPORT_NUMBERS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/*
 * Reads the next innermost array of `*text` into `count` numbers, padded with zeros. It is made by
 * hand, since a large record has tens of millions of them. False at the end, or for NULL.
 */
static inline bool numbers_next_row(const char **text, int64_t *numbers, size_t count)
{
    const char *at = *text;
    while (at && *at && !(at[0] == '[' && at[1] != '['))
        at++;
    if (!at || !*at)
        return false;
    for (size_t i = 0; i < count; i++) {
        bool has_more = *at == (i ? ',' : '['), is_negative = has_more && at[1] == '-';
        uint64_t value = 0;
        for (at += has_more + is_negative; has_more && *at >= '0' && *at <= '9'; at++)
            value = value * 10 + (uint64_t)(*at - '0');
        numbers[i] = (int64_t)(is_negative ? -value : value);
    }
    *text = at;
    return true;
}

/* Reads the next number of a flat array, and moves `*text` past it. False at the end, or for NULL.
 */
static inline bool number_next(const char **text, int64_t *number)
{
    if (!*text)
        return false;
    const char *start = *text + strspn(*text, "[, ");
    char *end = NULL;
    *number = g_ascii_strtoll(start, &end, 10);
    *text = end;
    return end != start;
}

/* Sizes come from the program. One that no machine could have is cut, so that sums cannot wrap. */
static inline int64_t plausible_bytes(int64_t bytes)
{
    return CLAMP(bytes, 0, INT64_C(1) << 44);
}

#endif
