/*
 * Reads JSON that people write: policies, baselines, manifests and probe files.
 *
 * A reader asks for what it expects and checks once, at the end. The file keeps the first mistake,
 * with its place ("policy.json: budgets[2].peak_bytes: ..."). An absent or wrong item reads as
 * empty, or as the fallback. Texts last until the file is freed.
 */
#ifndef REPORT_JSON_FILE_H
#define REPORT_JSON_FILE_H

#include "input/quantity.h"

struct item {
    struct json_file *file;
    const struct cJSON *json; /* NULL if absent */
    const char *place;
};

/* These never give NULL: json_file_check reports a file that could not be read or parsed. */
struct json_file *json_file_read(const char *path);
struct json_file *json_file_parse(const char *name, const char *text);
struct item json_file_root(struct json_file *file);
bool json_file_check(const struct json_file *file, GError **error);
void json_file_free(struct json_file *file);

static inline bool item_exists(struct item item)
{
    return item.json != NULL;
}

/* For an item that may take several shapes. */
bool item_is_null(struct item item);
bool item_is_text(struct item item);
bool item_is_number(struct item item);
bool item_is_list(struct item item);
bool item_is_object(struct item item);

/* Objects. Call item_allow on each, so that a misspelled key is an error. "comment" is free. */
void item_allow(struct item object, const char *const *keys);
#define ITEM_ALLOW(object, ...) item_allow(object, (const char *const[]){__VA_ARGS__, NULL})
struct item item_get(struct item object, const char *key);
struct item item_need(struct item object, const char *key);

/* For an object whose keys are data: start with NULL; gives NULL after the last. */
const char *item_next_key(struct item object, const char *previous);

/* Lists. */
size_t item_length(struct item list);
struct item item_at(struct item list, size_t index);

/* Values. */
const char *item_text(struct item item); /* NULL if absent; an empty text is a mistake */
bool item_flag(struct item item, bool fallback);
double item_quantity(struct item item, enum unit unit, double fallback);
unsigned item_choice(struct item item, const char *const *choices, unsigned fallback);

/* Checks the optional "format" member of a file's root against the version that we read. */
void item_check_format(struct item root, int version);

/* "policy.json: budgets[2]". */
char *item_origin(struct item item);

/* Records a mistake that only the reader can see. item_take_error does nothing without one. */
void item_fail(struct item item, const char *format, ...) G_GNUC_PRINTF(2, 3);
void item_take_error(struct item item, GError **error);

#endif
