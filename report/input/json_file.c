/* Parses with Jansson, and checks shapes with messages that name the place. */
#include "input/json_file.h"

#include "input/spelling.h"
#include "input/text_file.h"

#include <jansson.h>
#include <string.h>

enum { STRING_BLOCK = 4096 };

struct json_file {
    char *name;
    json_t *root;
    GStringChunk *places;
    GError *error;
};

static struct json_file *json_file_new(const char *name)
{
    struct json_file *file = g_new0(struct json_file, 1);
    file->name = g_strdup(name);
    file->places = g_string_chunk_new(STRING_BLOCK);
    return file;
}

/* Jansson names only a short key. `end` is just past its closing quote. */
static char *describe_repeat(const char *text, size_t end)
{
    size_t start = end - 1;
    while (start > 0 && (text[--start] != '"' || (start > 0 && text[start - 1] == '\\')))
        continue;
    return g_strdup_printf("the key %.*s is repeated", (int)MIN(end - start, 200), text + start);
}

static char *describe_syntax(const char *text, const json_error_t *syntax)
{
    size_t end = MIN((size_t)syntax->position, strlen(text));
    if (json_error_code(syntax) == json_error_duplicate_key && end > 1)
        return describe_repeat(text, end);
    if (json_error_code(syntax) == json_error_stack_overflow)
        return g_strdup("nested deeper than the limit of 2048 levels");
    if (json_error_code(syntax) == json_error_null_character)
        return g_strdup("a string holds a NUL character");
    char last = end ? text[end - 1] : ' ';
    const char *hint = last == '/' || last == '#' ? "; JSON has no comments, use a \"comment\" key"
                       : last == '}' || last == ']' ? "; is there a comma too many?"
                       : last == '\''               ? "; JSON needs double quotes"
                                                    : "";
    return g_strconcat(syntax->text, hint, NULL);
}

static void parse(struct json_file *file, const char *text)
{
    json_error_t syntax;
    if (!text[strspn(text, " \t\n")]) {
        set_error(&file->error, "%s: the file is empty", file->name);
    } else if (!(file->root = json_loads(text, JSON_REJECT_DUPLICATES, &syntax))) {
        g_autofree char *cause = describe_syntax(text, &syntax);
        set_error(&file->error, "%s:%d:%d: %s", file->name, syntax.line, MAX(syntax.column, 1),
                  cause);
    }
}

struct json_file *json_file_parse(const char *name, const char *text)
{
    struct json_file *file = json_file_new(name);
    parse(file, text);
    return file;
}

struct json_file *json_file_read(const char *path)
{
    struct json_file *file = json_file_new(path);
    g_autofree char *text = text_file_read(path, &file->error);
    if (text)
        parse(file, text);
    return file;
}

struct item json_file_root(struct json_file *file)
{
    return (struct item){file, file->root, ""};
}

bool json_file_check(const struct json_file *file, GError **error)
{
    if (file->error)
        g_propagate_error(error, g_error_copy(file->error));
    return !file->error;
}

void json_file_free(struct json_file *file)
{
    if (!file)
        return;
    json_decref(file->root);
    g_string_chunk_free(file->places);
    g_clear_error(&file->error);
    g_free(file->name);
    g_free(file);
}

char *item_origin(struct item item)
{
    return g_strconcat(item.file->name, *item.place ? ": " : "", item.place, NULL);
}

void item_fail(struct item item, const char *format, ...)
{
    if (item.file->error)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *origin = item_origin(item);
    set_error(&item.file->error, "%s: %s", origin, cause);
}

void item_take_error(struct item item, GError **error)
{
    if (*error)
        item_fail(item, "%s", (*error)->message);
    g_clear_error(error);
}

/* Gives whether the item is there and `fits`. */
static bool expect(struct item item, bool fits, const char *expected)
{
    static const char *const found[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "a list",  [JSON_STRING] = "a string",
        [JSON_INTEGER] = "a number", [JSON_REAL] = "a number", [JSON_TRUE] = "true",
        [JSON_FALSE] = "false",      [JSON_NULL] = "null"};
    if (item.json && !fits)
        item_fail(item, "expected %s, not %s", expected, found[json_typeof(item.json)]);
    return item.json && fits;
}

bool item_is_null(struct item item)
{
    return json_is_null(item.json);
}

bool item_is_text(struct item item)
{
    return json_is_string(item.json);
}

bool item_is_number(struct item item)
{
    return json_is_number(item.json);
}

bool item_is_list(struct item item)
{
    return json_is_array(item.json);
}

bool item_is_object(struct item item)
{
    return json_is_object(item.json);
}

const char *item_next_key(struct item object, const char *previous)
{
    if (!expect(object, item_is_object(object), "an object"))
        return NULL;
    const char *key = json_object_iter_key(
        previous ? json_object_iter_next(object.json, json_object_key_to_iter(previous))
                 : json_object_iter(object.json));
    return g_strcmp0(key, "comment") == 0 ? item_next_key(object, key) : key;
}

void item_allow(struct item object, const char *const *keys)
{
    for (const char *key = NULL; (key = item_next_key(object, key));) {
        GError *error = NULL;
        unsigned index;
        spelling_find(key, keys, "key", &index, &error);
        item_take_error(object, &error);
    }
}

struct item item_get(struct item object, const char *key)
{
    bool is_object = expect(object, item_is_object(object), "an object");
    g_autofree char *place = g_strconcat(object.place, *object.place ? "." : "", key, NULL);
    return (struct item){object.file, is_object ? json_object_get(object.json, key) : NULL,
                         g_string_chunk_insert(object.file->places, place)};
}

struct item item_need(struct item object, const char *key)
{
    struct item member = item_get(object, key);
    if (!item_exists(member))
        item_fail(object, "the key \"%s\" is missing", key);
    return member;
}

size_t item_length(struct item list)
{
    return expect(list, item_is_list(list), "a list") ? json_array_size(list.json) : 0;
}

struct item item_at(struct item list, size_t index)
{
    g_autofree char *place = g_strdup_printf("%s[%zu]", list.place, index);
    return (struct item){list.file, json_array_get(list.json, index),
                         g_string_chunk_insert(list.file->places, place)};
}

const char *item_text(struct item item)
{
    if (!expect(item, item_is_text(item), "a string"))
        return NULL;
    if (json_string_length(item.json) == 0)
        item_fail(item, "the string is empty");
    return json_string_value(item.json);
}

bool item_flag(struct item item, bool fallback)
{
    return expect(item, json_is_boolean(item.json), "true or false") ? json_is_true(item.json)
                                                                     : fallback;
}

double item_quantity(struct item item, enum unit unit, double fallback)
{
    if (!expect(item, json_is_number(item.json) || item_is_text(item), "a number"))
        return fallback;
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    const char *text = item_is_text(item) ? json_string_value(item.json)
                                          : g_ascii_formatd(number, sizeof number, "%.16g",
                                                            json_number_value(item.json));
    GError *error = NULL;
    double value = fallback;
    quantity_parse(text, unit, &value, &error);
    item_take_error(item, &error);
    return value;
}

unsigned item_choice(struct item item, const char *const *choices, unsigned fallback)
{
    const char *text = item_text(item);
    GError *error = NULL;
    unsigned index = fallback;
    if (text)
        spelling_find(text, choices, "value", &index, &error);
    item_take_error(item, &error);
    return index;
}

void item_check_format(struct item root, int version)
{
    struct item format = item_get(root, "format");
    double found = item_quantity(format, UNIT_COUNT, version);
    if (found != version)
        item_fail(format, "this track reads format %d, not %.0f", version, found);
}
