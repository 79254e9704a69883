/* Writes lists of numbers. It formats by hand, since a large run has tens of millions. */
#include "objects/packed.h"

#include <string.h>

enum { LONGEST_NUMBER = 21 };

static char *put_number(char *out, int64_t number)
{
    char digits[LONGEST_NUMBER];
    size_t length = 0;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do
        digits[length++] = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0)
        *out++ = '-';
    while (length)
        *out++ = digits[--length];
    return out;
}

void packed_numbers(GString *text, const int64_t *numbers, size_t count)
{
    size_t start = text->len;
    g_string_set_size(text, start + count * (LONGEST_NUMBER + 1) + 2);
    char *out = text->str + start;
    *out++ = '[';
    for (size_t i = 0; i < count; i++) {
        if (i)
            *out++ = ',';
        out = put_number(out, numbers[i]);
    }
    *out++ = ']';
    g_string_truncate(text, out - text->str);
}

void packed_add(GString *list, const int64_t *numbers, size_t count)
{
    g_string_append_c(list, list->len ? ',' : '[');
    packed_numbers(list, numbers, count);
}

const char *packed_finish(GString *list)
{
    return list->len ? g_string_append_c(list, ']')->str : NULL;
}
