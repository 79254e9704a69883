/* Gives each long list an array of its members, and each long object one that is sorted by key. */
#include "input/json_index.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_WALKED = 16 };

struct table {
    size_t count;
    struct member {
        const cJSON *json;
        size_t position;
    } members[];
};

static int by_key(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    return strcmp(a->json->string, b->json->string)
               ?: (a->position > b->position) - (a->position < b->position);
}

static bool add_table(struct json_index *index, const cJSON *container)
{
    size_t count = (size_t)cJSON_GetArraySize(container);
    if (count <= LONGEST_WALKED)
        return true;
    struct table *table = g_try_malloc(sizeof *table + count * sizeof *table->members);
    if (!table)
        return false;
    table->count = 0;
    for (const cJSON *member = container->child; member; member = member->next, table->count++)
        table->members[table->count] = (struct member){member, table->count};
    if (cJSON_IsObject(container))
        qsort(table->members, count, sizeof *table->members, by_key);
    g_hash_table_insert(index->tables, (void *)container, table);
    return true;
}

static bool visit(struct json_index *index, const cJSON *container)
{
    if (!add_table(index, container))
        return false;
    for (const cJSON *member = container->child; member; member = member->next) {
        if (member->string && json_index_get(index, container, member->string) != member) {
            index->repeated = member;
            return false;
        }
        index->keys += member->string != NULL;
        if (!visit(index, member))
            return false;
    }
    return true;
}

bool json_index_build(struct json_index *index, const cJSON *root)
{
    *index = (struct json_index){.tables = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return visit(index, root);
}

void json_index_clear(struct json_index *index)
{
    g_clear_pointer(&index->tables, g_hash_table_unref);
}

/* Of members with one key, it gives the first. */
const cJSON *json_index_get(const struct json_index *index, const cJSON *object, const char *key)
{
    const struct table *table = g_hash_table_lookup(index->tables, object);
    if (!table)
        return cJSON_GetObjectItemCaseSensitive(object, key);
    size_t low = 0, high = table->count - 1;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(table->members[middle].json->string, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    const cJSON *found = table->members[low].json;
    return g_str_equal(found->string, key) ? found : NULL;
}

const cJSON *json_index_at(const struct json_index *index, const cJSON *list, size_t position)
{
    const struct table *table = g_hash_table_lookup(index->tables, list);
    if (!table)
        return cJSON_GetArrayItem(list, (int)MIN(position, LONGEST_WALKED));
    return position < table->count ? table->members[position].json : NULL;
}

size_t json_index_length(const struct json_index *index, const cJSON *list)
{
    const struct table *table = g_hash_table_lookup(index->tables, list);
    return table ? table->count : (size_t)cJSON_GetArraySize(list);
}
