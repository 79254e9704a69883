/* Pinned keys: their resources stay in memory with no references. */
#include "table/model.h"

#include <stdlib.h>
#include <string.h>

struct pin {
    struct link link;
    struct entry entry;
    char key[];
};

bool trk_is_pinned(track_table *table, const struct entry *key)
{
    return trk_index_find(&table->pin_index, key->hash, key->key) != NULL;
}

/*
 * The record shows a pin as a reference that is kept on purpose, named by the weak handle. Keeping
 * the resource itself would also forgive the handles that are leaked on it.
 */
void trk_set_pinned(struct resource *resource, bool is_pinned)
{
    struct anchor *anchor = resource->anchor;
    if (resource->is_pinned == is_pinned)
        return;
    resource->is_pinned = is_pinned;
    if (is_pinned) {
        TELL(KEEP_BEGIN, .argument = {0});
        TELL(HANDLE_TAKE, .argument = {NAME(anchor), anchor->cell.bits});
        TELL(KEEP_END, .argument = {0});
    } else {
        TELL(HANDLE_RELEASE, .argument = {NAME(anchor), anchor->cell.bits});
    }
}

static bool add_pin(track_table *table, const char *key)
{
    struct entry entry = {.hash = hash_key(key), .key = key};
    if (trk_is_pinned(table, &entry))
        return true;
    size_t size = strlen(key) + 1;
    struct pin *pin = malloc(sizeof *pin + size);
    if (!pin)
        return false;
    pin->entry = (struct entry){.hash = entry.hash, .key = memcpy(pin->key, key, size)};
    trk_index_add(&table->pin_index, &pin->entry);
    list_append(&table->pins, &pin->link);
    return true;
}

static void remove_pin(track_table *table, struct pin *pin)
{
    trk_index_remove(&table->pin_index, &pin->entry);
    link_remove(&pin->link);
    struct resource *resource = trk_resource_find(table, pin->key);
    free(pin);
    if (resource) {
        trk_set_pinned(resource, false);
        trk_resource_rest(resource);
    }
}

void trk_pins_drop(track_table *table)
{
    for (struct link *next; (next = list_take(&table->pins));)
        remove_pin(table, ITEM_OF(next, struct pin, link));
}

track_status(track_table_pin)(track_table *table, const char *key)
{
    if (!table || !key)
        return TRACK_INVALID_ARGUMENT;
    LOCK_TABLES(CALLER);
    if (table->is_closed)
        return TRACK_TABLE_FREED;
    if (!add_pin(table, key))
        return TRACK_NO_MEMORY;
    struct resource *resource = trk_resource_find(table, key);
    if (resource) {
        trk_set_pinned(resource, true);
        trk_resource_revive(resource);
    }
    return TRACK_OK;
}

track_status(track_table_unpin)(track_table *table, const char *key)
{
    if (!table || !key)
        return TRACK_INVALID_ARGUMENT;
    LOCK_TABLES(CALLER);
    struct entry *entry = trk_index_find(&table->pin_index, hash_key(key), key);
    if (!entry)
        return TRACK_NOT_FOUND;
    remove_pin(table, ITEM_OF(entry, struct pin, entry));
    return TRACK_OK;
}
