/* Finds the members of cJSON's objects and lists, which are linked lists, without walking them. */
#ifndef REPORT_JSON_INDEX_H
#define REPORT_JSON_INDEX_H

#include <cJSON.h>
#include <glib.h>
#include <stdbool.h>

struct json_index {
    GHashTable *tables;    /* by object or list; a short one has none */
    size_t keys;           /* how many come before `repeated` in the text */
    const cJSON *repeated; /* the first member whose key its object had already */
};

/* False if a key is repeated, or else if memory ran out. Clear the index either way. */
bool json_index_build(struct json_index *index, const cJSON *root);
void json_index_clear(struct json_index *index);

const cJSON *json_index_get(const struct json_index *index, const cJSON *object, const char *key);
const cJSON *json_index_at(const struct json_index *index, const cJSON *list, size_t position);
size_t json_index_length(const struct json_index *index, const cJSON *list);

#endif
