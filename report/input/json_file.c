/* Checks the shape of parsed JSON, with messages that name the place. */
#include "input/json_file.h"

#include "input/json_index.h"
#include "input/json_text.h"
#include "input/spelling.h"
#include "input/text_file.h"

#include <string.h>

enum { STRING_BLOCK = 4096 };

struct json_file {
    char *name;
    cJSON *root;
    struct json_index index;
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

/*
 * GLib ends the program if memory runs out, so the room that a reader will need is tried first.
 * Reading a manifest, the costliest, takes about seven times the size of its text.
 */
static bool has_room_to_read(const char *text)
{
    enum { TIMES_THE_TEXT = 8 };
    g_autofree void *room = g_try_malloc_n(strlen(text), TIMES_THE_TEXT);
    return room != NULL;
}

static void parse(struct json_file *file, char *text)
{
    file->root = json_text_parse(file->name, text, &file->error);
    if (!file->root || (json_index_build(&file->index, file->root) && has_room_to_read(text)))
        return;
    const cJSON *repeated = file->index.repeated;
    if (repeated) {
        g_autofree char *place =
            text_file_place(file->name, text, json_text_find_key(text, file->index.keys));
        set_error(&file->error, "%s: the key \"%.200s\" is repeated", place, repeated->string);
    }
    json_index_clear(&file->index);
    g_clear_pointer(&file->root, cJSON_Delete);
    if (!file->error)
        text_file_lacks_memory(file->name, &file->error);
}

struct json_file *json_file_parse(const char *name, const char *text)
{
    struct json_file *file = json_file_new(name);
    g_autofree char *copy = g_strdup(text);
    parse(file, copy);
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
    json_index_clear(&file->index);
    cJSON_Delete(file->root);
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

static const char *shape_of(const cJSON *json)
{
    switch (json->type) {
    case cJSON_Object:
        return "an object";
    case cJSON_Array:
        return "a list";
    case cJSON_String:
        return "a string";
    case cJSON_Number:
        return "a number";
    case cJSON_True:
        return "true";
    case cJSON_False:
        return "false";
    default:
        return "null";
    }
}

/* Gives whether the item is there and `fits`. */
static bool expect(struct item item, bool fits, const char *expected)
{
    if (item.json && !fits)
        item_fail(item, "expected %s, not %s", expected, shape_of(item.json));
    return item.json && fits;
}

bool item_is_null(struct item item)
{
    return cJSON_IsNull(item.json);
}

bool item_is_text(struct item item)
{
    return cJSON_IsString(item.json);
}

bool item_is_number(struct item item)
{
    return cJSON_IsNumber(item.json);
}

bool item_is_list(struct item item)
{
    return cJSON_IsArray(item.json);
}

bool item_is_object(struct item item)
{
    return cJSON_IsObject(item.json);
}

const char *item_next_key(struct item object, const char *previous)
{
    if (!expect(object, item_is_object(object), "an object"))
        return NULL;
    const cJSON *next = previous ? json_index_get(&object.file->index, object.json, previous)->next
                                 : object.json->child;
    const char *key = next ? next->string : NULL;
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
    const cJSON *member = is_object ? json_index_get(&object.file->index, object.json, key) : NULL;
    return (struct item){object.file, member, g_string_chunk_insert(object.file->places, place)};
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
    return expect(list, item_is_list(list), "a list")
               ? json_index_length(&list.file->index, list.json)
               : 0;
}

struct item item_at(struct item list, size_t index)
{
    g_autofree char *place = g_strdup_printf("%s[%zu]", list.place, index);
    const cJSON *member =
        item_is_list(list) ? json_index_at(&list.file->index, list.json, index) : NULL;
    return (struct item){list.file, member, g_string_chunk_insert(list.file->places, place)};
}

const char *item_text(struct item item)
{
    if (!expect(item, item_is_text(item), "a string"))
        return NULL;
    if (!*item.json->valuestring)
        item_fail(item, "the string is empty");
    return item.json->valuestring;
}

bool item_flag(struct item item, bool fallback)
{
    static const char *const words[] = {"false", "true", NULL};
    unsigned word;
    if (item_is_text(item) &&
        spelling_find_value(item.json->valuestring, words, "value", &word, NULL))
        return word;
    return expect(item, cJSON_IsBool(item.json), "true or false") ? cJSON_IsTrue(item.json)
                                                                  : fallback;
}

double item_quantity(struct item item, enum unit unit, double fallback)
{
    if (!expect(item, cJSON_IsNumber(item.json) || item_is_text(item), "a number"))
        return fallback;
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    const char *text = item_is_text(item) ? item.json->valuestring
                                          : g_ascii_formatd(number, sizeof number, "%.16g",
                                                            item.json->valuedouble);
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
        spelling_find_value(text, choices, "value", &index, &error);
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
