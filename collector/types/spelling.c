/* Takes out of a type's name what the compiler added. */
#include "types/spelling.h"

#include <glib.h>
#include <string.h>

enum { LONGEST_NAME = 200 };

static const char *const default_arguments[] = {
    ", std::allocator<", ", std::char_traits<", ", std::default_delete<",
    ", std::less<",      ", std::hash<",        ", std::equal_to<",
};

static const struct {
    const char *from, *to;
} respellings[] = {
    {"(anonymous namespace)::", ""},
    {"{anonymous}::", ""},
    {" >", ">"},
    {" *", "*"},
    {" &", "&"},
    {" (", "("},
    {"*const", "* const"},
    {"std::basic_string<char>", "std::string"},
    {"std::basic_string_view<char>", "std::string_view"},
    {"short unsigned int", "unsigned short"},
    {"long long unsigned int", "unsigned long long"},
    {"long unsigned int", "unsigned long"},
    {"long int", "long"},
    {"short int", "short"},
};

/* `open` is just after a '<'. Gives the place after its '>'. */
static const char *end_of_arguments(const char *open)
{
    for (int depth = 1; *open && depth > 0; open++)
        depth += (*open == '<') - (*open == '>');
    return open;
}

static const char *skip_added(const char *at)
{
    static const char *const inline_namespaces[] = {"__cxx11::", "__1::", "__ndk1::"};
    for (size_t i = 0; i < G_N_ELEMENTS(inline_namespaces); i++)
        if (g_str_has_prefix(at, inline_namespaces[i]))
            return at + strlen(inline_namespaces[i]);
    return at;
}

static const char *skip_default_argument(const char *at)
{
    for (size_t i = 0; *at == ',' && i < G_N_ELEMENTS(default_arguments); i++)
        if (g_str_has_prefix(at, default_arguments[i]))
            return end_of_arguments(at + strlen(default_arguments[i]));
    return at;
}

static GString *without(const char *text, const char *(*skip)(const char *at))
{
    GString *kept = g_string_new(NULL);
    for (const char *at = text, *next; *at; at = next)
        if ((next = skip(at)) == at)
            g_string_append_c(kept, *next++);
    return kept;
}

char *readable_type_name(const char *name)
{
    if (!name)
        return NULL;
    g_autoptr(GString) plain = without(name, skip_added);
    GString *text = without(plain->str, skip_default_argument);
    for (size_t i = 0; i < G_N_ELEMENTS(respellings); i++)
        g_string_replace(text, respellings[i].from, respellings[i].to, 0);
    const char *arguments = strchr(text->str, '<');
    if (text->len > LONGEST_NAME && arguments)
        g_string_append(g_string_truncate(text, (size_t)(arguments - text->str)), "<...>");
    return g_string_free(text, FALSE);
}
