/* Adds what cJSON lacks: comments, a check of strings, and the cause of a syntax error. */
#include "input/json_text.h"

#include "input/text_file.h"

#include <errno.h>
#include <string.h>

struct flaw {
    const char *at, *cause; /* NULL if there is none */
};

/* cJSON takes \u with anything but four hex digits for a NUL, which would cut the string short. */
static const char *fault_of_escape(const char *escape)
{
    enum { DIGITS = 4 };
    if (escape[1] == 'u' && strncmp(escape + 2, "0000", DIGITS) == 0)
        return "a string holds a NUL character";
    bool is_known = escape[1] && strchr("\"\\/bfnrtu", escape[1]);
    for (int i = 0; is_known && escape[1] == 'u' && i < DIGITS; i++)
        is_known = g_ascii_isxdigit(escape[2 + i]);
    return is_known ? NULL : "an unknown escape; write a backslash as \\\\";
}

/* Gives the closing quote, unless it finds a flaw. */
static const char *string_end(const char *quote, struct flaw *flaw)
{
    const char *at = quote + 1;
    for (; *(at += strcspn(at, "\"\\\n")) == '\\'; at += 2) {
        if (fault_of_escape(at)) {
            *flaw = (struct flaw){at, fault_of_escape(at)};
            return at;
        }
    }
    if (*at != '"')
        *flaw = (struct flaw){quote, "this string is not closed on its line"};
    return at;
}

/* 0 if none starts here, or if it is not closed. */
static size_t comment_length(const char *at)
{
    if (*at == '#' || strncmp(at, "//", 2) == 0)
        return strcspn(at, "\n");
    const char *end = strncmp(at, "/*", 2) == 0 ? strstr(at + 2, "*/") : NULL;
    return end ? (size_t)(end + 2 - at) : 0;
}

/* The further bytes of a character become carriage returns, which count for no column. */
static void blank(char *comment, size_t length)
{
    for (char *at = comment; at < comment + length; at++)
        if (*at != '\n')
            *at = (*at & 0xc0) == 0x80 ? '\r' : ' ';
}

static struct flaw blank_comments(char *text)
{
    struct flaw flaw = {0};
    int depth = 0;
    for (char *at = text; !flaw.at && *(at += strcspn(at, "\"#/[]{}")); at += !flaw.at) {
        size_t comment = comment_length(at);
        if (comment) {
            blank(at, comment);
            at += comment - 1;
        } else if (*at == '"') {
            at += string_end(at, &flaw) - at;
        } else if (*at == '/') {
            flaw = (struct flaw){at, at[1] == '*' ? "this comment is not closed" : "a stray '/'"};
        } else if ((depth += *at == '[' || *at == '{' ? 1 : -1) > CJSON_NESTING_LIMIT) {
            flaw = (struct flaw){
                at, "nested deeper than the limit of " G_STRINGIFY(CJSON_NESTING_LIMIT) " levels"};
        }
    }
    return flaw;
}

static char last_token_before(const char *text, const char *at)
{
    while (at > text && g_ascii_isspace(at[-1]))
        at--;
    return at > text ? at[-1] : '\0';
}

static struct flaw explain(const char *text, const char *at)
{
    /* Where a key should begin, cJSON points one byte too far. */
    char before = at > text ? last_token_before(text, at - 1) : '\0';
    if ((before == '{' || before == ',') && !g_ascii_isspace(at[-1]) &&
        !strchr("0123456789[{", at[-1]))
        at--;
    before = last_token_before(text, at);
    const char *cause = "expected a comma, a colon or a closing bracket";
    if (!*at)
        cause = "the file ends too early; is a closing bracket missing?";
    else if (before == ',' && strchr("]},", *at))
        cause = "expected more; is there a comma too many?";
    else if (*at == '\\')
        cause = "an escape that is no character";
    else if (!before || strchr("[{,:", before))
        cause = strchr("]},:", *at) ? "expected a value"
                                    : "expected a value or a key; JSON needs double quotes around "
                                      "text, and has true, false and null in lower case";
    return (struct flaw){at, cause};
}

cJSON *json_text_parse(const char *name, char *text, GError **error)
{
    struct flaw flaw = blank_comments(text);
    if (!text[strspn(text, " \t\r\n")]) {
        set_error(error, "%s: the file is empty", name);
        return NULL;
    }
    const char *end = text;
    errno = 0;
    cJSON *root = cJSON_ParseWithOpts(text, &end, false);
    if (!root && errno == ENOMEM) {
        text_file_lacks_memory(name, error);
        return NULL;
    }
    end += root ? strspn(end, " \t\r\n") : 0;
    if (root && !*end && !flaw.at)
        return root;
    if (!flaw.at || end < flaw.at)
        flaw = root ? (struct flaw){end, "more follows the end of the JSON"} : explain(text, end);
    cJSON_Delete(root);
    g_autofree char *place = text_file_place(name, text, (size_t)(flaw.at - text));
    set_error(error, "%s: %s", place, flaw.cause);
    return NULL;
}

size_t json_text_find_key(const char *text, size_t number)
{
    struct flaw none;
    const char *key = text;
    for (const char *at = text; (at = strpbrk(at, "\":")); at++) {
        if (*at == '"')
            at = string_end(key = at, &none);
        else if (number-- == 0)
            break;
    }
    return (size_t)(key - text);
}
