/* Splits names into words, and knows the usual words of reference counting. */
#include "core/names.h"

#include <string.h>
#include <viz.h>

static const char *const counting_verbs[] = {
    "retain", "ref",   "addref",      "incref",      "reference", "release", "unref",
    "decref", "deref", "unreference", "dereference", "refcount",  NULL};
static const char *const prepositions[] = {"after", "before", "without", "and", "then", NULL};
static const char *const likely_verbs[] = {"acquire", "grab", "get", "drop", "put", NULL};
static const char *const lookup_verbs[] = {"acquire", "get",    "load",    "find", "lookup",
                                           "fetch",   "obtain", "request", "open", NULL};
static const char *const pointer_nouns[] = {"ptr",    "pointer",  "ref", "refptr", "reference",
                                            "handle", "rc",       "arc", "sp",     "shared",
                                            "strong", "retained", NULL};

enum { MOST_WORDS_OF_A_HELPER = 3 };

static char **split_words(const char *name)
{
    GPtrArray *words = g_ptr_array_new();
    for (const char *at = name; *at;) {
        const char *start = at;
        while (g_ascii_isalnum(*at) &&
               !(at > start && g_ascii_isupper(*at) && g_ascii_islower(at[-1])))
            at++;
        if (at > start)
            g_ptr_array_add(words, g_ascii_strdown(start, at - start));
        else
            at++;
    }
    g_ptr_array_add(words, NULL);
    return (char **)g_ptr_array_free(words, FALSE);
}

char **name_words(const char *function)
{
    g_autofree char *name = viz_short_name(function ?: "");
    return split_words(name);
}

static bool ends_with_any(char **words, const char *const *choices)
{
    unsigned count = g_strv_length(words);
    return count && g_strv_contains(choices, words[count - 1]);
}

/* texture_retain and retain_texture, but not release_all_levels or draw_after_release. */
static bool has_verb(char **words, const char *const *verbs)
{
    unsigned count = g_strv_length(words);
    if (count == MOST_WORDS_OF_A_HELPER && g_strv_contains(prepositions, words[1]))
        return false;
    return (count <= MOST_WORDS_OF_A_HELPER && ends_with_any(words, verbs)) ||
           (count == 2 && g_strv_contains(verbs, words[0]));
}

/* A template's constructor, destructor or assignment, or a copy constructor or assignment. */
static bool manages_a_copy(const char *function, const char *scope, const char *member)
{
    const char *last = g_strrstr(scope, "::");
    const char *class_name = last ? last + strlen("::") : scope;
    if (g_str_equal(member, "operator="))
        return true;
    g_autofree char *of_template = g_strconcat(">::", member, NULL);
    g_autofree char *copied = g_strconcat(class_name, " const&)", NULL);
    return g_str_equal(member + (*member == '~'), class_name) &&
           (strstr(function, of_template) || g_str_has_suffix(function, copied));
}

enum name_role name_role(const char *function)
{
    if (!function)
        return NAME_PLAIN;
    g_autofree char *name = viz_short_name(function);
    if (g_str_has_prefix(name, "intrusive_ptr_"))
        return NAME_SMART_POINTER;
    char *member = g_strrstr(name, "::");
    if (member) {
        *member = '\0';
        g_auto(GStrv) scope = split_words(name);
        if (ends_with_any(scope, pointer_nouns) ||
            manages_a_copy(function, name, member + strlen("::")))
            return NAME_SMART_POINTER;
    }
    g_auto(GStrv) words = split_words(member ? member + strlen("::") : name);
    return has_verb(words, counting_verbs) ? NAME_COUNTS
           : has_verb(words, likely_verbs) ? NAME_MAY_COUNT
                                           : NAME_PLAIN;
}

bool name_is_lookup(const char *function)
{
    g_auto(GStrv) words = name_words(function);
    for (char **word = words; *word; word++)
        if (g_strv_contains(lookup_verbs, *word))
            return true;
    return false;
}

bool name_is_constructor(const char *function)
{
    static const char *const verbs[] = {"new", "create", "alloc", "make", "init", NULL};
    g_auto(GStrv) words = name_words(function);
    for (char **word = words; *word; word++)
        if (g_strv_contains(verbs, *word))
            return true;
    g_autofree char *name = viz_short_name(function ?: "");
    g_auto(GStrv) scopes = g_strsplit(name, "::", 0);
    unsigned count = g_strv_length(scopes);
    return count > 1 && g_str_equal(scopes[count - 1], scopes[count - 2]);
}

char *name_doubtful_pointer(const char *function)
{
    g_autofree char *name = viz_short_name(function ?: "");
    char *member = g_strrstr(name, "::");
    if (!member)
        return NULL;
    *member = '\0';
    g_auto(GStrv) scope = split_words(name);
    return ends_with_any(scope, pointer_nouns) ? NULL : g_steal_pointer(&name);
}
