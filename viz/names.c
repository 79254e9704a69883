/* Shortens demangled function names. */
#include <viz.h>

#include <string.h>

/* Gives what follows the bracket that closes the one at `text`. */
static const char *skip_brackets(const char *text)
{
    char open = *text;
    char close = open == '(' ? ')' : open == '<' ? '>' : open == '[' ? ']' : '}';
    int depth = 0;
    while (*text) {
        /* Inside parentheses, < and > may be operators. */
        if (open == '<' && *text == '(') {
            text = skip_brackets(text);
            continue;
        }
        depth += (*text == open) - (*text == close);
        text++;
        if (depth == 0)
            break;
    }
    return text;
}

static bool is_name_character(char c)
{
    return g_ascii_isalnum(c) || c == '_';
}

/* The length of "operator<<" or "operator new[]" at `text`; 0 if there is none. */
static size_t operator_length(const char *text)
{
    size_t length = strlen("operator");
    if (!g_str_has_prefix(text, "operator") || is_name_character(text[length]))
        return 0;
    const char *symbol = text + length;
    if (g_str_has_prefix(symbol, "()") || g_str_has_prefix(symbol, "[]"))
        return length + 2;
    return length + (*symbol == ' ' ? strcspn(symbol, "(<") : strspn(symbol, "+-*/%^&|~!=<>,"));
}

/* The length of the first of `prefixes` that `text` starts with as whole words, or 0. */
static size_t prefix_length(const char *text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++) {
        size_t length = strlen(*prefixes);
        if (strncmp(text, *prefixes, length) == 0 &&
            !(is_name_character(text[length - 1]) && is_name_character(text[length])))
            return length;
    }
    return 0;
}

char *viz_short_name(const char *function)
{
    static const char *const noise[] = {
        "(anonymous namespace)::", " const", " volatile", " &&", " &", NULL};
    static const char *const endings[] = {" [clone", ".constprop", ".isra",       ".part", ".cold",
                                          ".llvm",   ".lto_priv",  ".localalias", "@",     NULL};
    GString *name = g_string_new(NULL);
    for (const char *at = function; *at && !prefix_length(at, endings);) {
        size_t length = prefix_length(at, noise);
        bool starts_word = at == function || !is_name_character(at[-1]);
        if (length) {
            at += length;
        } else if (starts_word && (length = operator_length(at))) {
            g_string_append_len(name, at, (gssize)length);
            at += length + g_str_has_prefix(at + length, " <");
        } else if (strchr("(<[{", *at)) {
            g_string_append(name, g_str_has_prefix(at, "{lambda") ? "{lambda}" : "");
            at = skip_brackets(at);
        } else if (*at == ' ') { /* what came before was the return type */
            g_string_truncate(name, 0);
            at++;
        } else {
            g_string_append_c(name, *at++);
        }
    }
    if (name->len == 0)
        g_string_assign(name, function);
    return g_string_free(name, FALSE);
}

/* GCC's name for a lambda's type, and Clang's. The outermost one counts. */
static const char *find_lambda(const char *name)
{
    const char *found = NULL;
    static const char *const marks[] = {"::{lambda}", "::$_", "::'lambda"};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        const char *at = strstr(name, marks[i]);
        found = at && (!found || at < found) ? at : found;
    }
    return found;
}

char *viz_readable_name(const char *function)
{
    g_autofree char *name = viz_short_name(function);
    const char *lambda = find_lambda(name);
    if (!lambda)
        return g_steal_pointer(&name);
    const char *member = g_strrstr(lambda, "::") + strlen("::");
    bool is_call =
        member == lambda + strlen("::") || g_str_has_prefix(member, "operator") || *member == '_';
    const char *part = is_call ? "" : *member == '~' ? "destructor of " : "copy of ";
    return g_strdup_printf("%slambda in %.*s", part, (int)(lambda - name), name);
}
