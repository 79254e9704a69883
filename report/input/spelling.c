/* Suggests the name that was probably meant. */
#include "input/spelling.h"

#include <string.h>

enum { LONGEST_NAME = 64, LONGEST_LIST = 16 };

/* The edits from one word to the other, ignoring case. */
static size_t distance(const char *a, const char *b)
{
    size_t length = strlen(b), row[LONGEST_NAME + 1];
    if (length > LONGEST_NAME || strlen(a) > LONGEST_NAME)
        return G_MAXSIZE;
    for (size_t k = 0; k <= length; k++)
        row[k] = k;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t k = 1; k <= length; k++) {
            size_t replaced = diagonal + (g_ascii_tolower(*a) != g_ascii_tolower(b[k - 1]));
            diagonal = row[k];
            row[k] = MIN(replaced, MIN(row[k], row[k - 1]) + 1);
        }
    }
    return row[length];
}

const char *spelling_nearest(const char *word, const char *const *names)
{
    const char *nearest = NULL;
    size_t least = MIN(strlen(word) / 2, 2) + 1;
    for (; *names; names++) {
        size_t edits = distance(word, *names);
        if (edits < least) {
            least = edits;
            nearest = *names;
        }
    }
    return nearest;
}

bool spelling_find(const char *word, const char *const *names, const char *noun, unsigned *index,
                   GError **error)
{
    unsigned count = 0;
    for (; names[count]; count++) {
        if (strcmp(word, names[count]) == 0) {
            *index = count;
            return true;
        }
    }
    const char *nearest = spelling_nearest(word, names);
    if (nearest)
        return fail(error, "unknown %s \"%s\"; did you mean \"%s\"?", noun, word, nearest);
    if (count > LONGEST_LIST)
        return fail(error, "unknown %s \"%.80s\"", noun, word);
    g_autofree char *list = g_strjoinv(", ", (char **)names);
    return fail(error, "unknown %s \"%.80s\"; expected one of: %s", noun, word, list);
}

bool spelling_find_value(const char *word, const char *const *names, const char *noun,
                         unsigned *index, GError **error)
{
    /* NFKC turns full-width letters and no-break spaces into plain ones. */
    g_autofree char *normal = g_utf8_normalize(word, -1, G_NORMALIZE_NFKC);
    g_autofree char *plain = g_ascii_strdown(normal ?: word, -1);
    g_strdelimit(g_strstrip(plain), "_ ", '-');
    return spelling_find(g_strv_contains(names, plain) ? plain : word, names, noun, index, error);
}
