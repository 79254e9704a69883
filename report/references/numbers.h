/* Reads the JSON arrays of numbers in which the record packs its lists. */
#ifndef REPORT_NUMBERS_H
#define REPORT_NUMBERS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/*
 * Reads the next innermost array of `*text` into `count` numbers, padded with zeros. It is made by
 * hand, since a large record has tens of millions of them. False at the end, or for NULL.
 */
static inline bool numbers_next(const char **text, int64_t *numbers, size_t count)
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

#endif
