/* Keys are compared as texts: the files need not exist where the record is read. */
#include "core/keys.h"

#include <string.h>

enum { LONGEST_EXTENSION = 16 };

char *key_fold_case(const char *key)
{
    if (g_str_is_ascii(key) || !g_utf8_validate(key, -1, NULL))
        return g_ascii_strdown(key, -1);
    g_autofree char *folded = g_utf8_casefold(key, -1);
    return g_utf8_normalize(folded, -1, G_NORMALIZE_NFC);
}

char *key_normalize(const char *key)
{
    g_autofree char *folded = g_strdelimit(key_fold_case(key), "\\", '/');
    GString *path = g_string_new(*folded == '/' ? "/" : "");
    size_t root = path->len, removable = 0;
    char *rest = NULL;
    for (char *part = strtok_r(folded, "/", &rest); part; part = strtok_r(NULL, "/", &rest)) {
        bool is_up = g_str_equal(part, "..");
        if (is_up && removable) {
            const char *slash = strrchr(path->str + root, '/');
            g_string_truncate(path, slash ? (size_t)(slash - path->str) : root);
            removable--;
        } else if (!g_str_equal(part, ".")) {
            g_string_append(path, path->len > root ? "/" : "");
            g_string_append(path, part);
            removable += !is_up;
        }
    }
    return g_string_free(path, FALSE);
}

size_t key_stem_length(const char *normalized)
{
    size_t length = strlen(normalized), start = length;
    bool has_letter = false;
    while (start > 0 && g_ascii_isalnum(normalized[start - 1]))
        has_letter |= g_ascii_isalpha(normalized[--start]);
    bool has_extension = has_letter && length - start <= LONGEST_EXTENSION && start >= 2 &&
                         normalized[start - 1] == '.' && normalized[start - 2] != '/';
    return has_extension ? start - 1 : length;
}

bool key_is_path(const char *key)
{
    return strpbrk(key, "/\\") || key[key_stem_length(key)];
}
