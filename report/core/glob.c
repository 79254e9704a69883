/* Matches users' patterns. */
#include "core/glob.h"

#include <fnmatch.h>
#include <string.h>
#include <viz.h>

bool glob_matches(const char *pattern, const char *text)
{
    return text && (strcmp(pattern, text) == 0 || fnmatch(pattern, text, 0) == 0);
}

static bool matches_a_tail(const char *pattern, const char *text, const char *separator)
{
    while (text && !glob_matches(pattern, text)) {
        text = strstr(text, separator);
        text = text ? text + strlen(separator) : NULL;
    }
    return text != NULL;
}

bool glob_matches_function(const char *pattern, const char *function)
{
    if (!function)
        return false;
    /* "*Ref*" must not match every function that takes a Ref. */
    if (strpbrk(pattern, "(<") && glob_matches(pattern, function))
        return true;
    g_autofree char *name = viz_short_name(function);
    return matches_a_tail(pattern, name, "::");
}

bool glob_matches_path(const char *pattern, const char *path)
{
    return matches_a_tail(pattern, path, "/");
}
