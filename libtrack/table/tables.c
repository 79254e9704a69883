/* Makes tables, unloads what is idle in them, and frees them. */
#include "table/model.h"
#include "table/sized.h"

#include <stdlib.h>

enum { LARGEST_DESC = 4096 };

/* Keeps tables, and with them the program's data, reachable for leak scans. */
static struct link tables = LIST_EMPTY_AT(tables);

static track_status check_desc(const track_table_desc *desc)
{
    size_t size = size_of_sized(desc);
    if (size < offsetof(track_table_desc, load) || size > LARGEST_DESC || size % sizeof(size_t))
        return TRACK_INVALID_ARGUMENT;
    for (size_t i = sizeof *desc; i < size; i++)
        if (((const char *)desc)[i])
            return TRACK_UNSUPPORTED;
    return TRACK_OK;
}

track_table *track_table_new(const track_table_desc *desc)
{
    track_status status = check_desc(desc);
    if (status != TRACK_OK) {
        trk_refuse(status);
        return NULL;
    }
    const char *type = desc->type ? desc->type : "resource";
    size_t type_size = strlen(type) + 1;
    track_table *table = malloc(sizeof *table + type_size);
    if (!table) {
        trk_refuse(TRACK_NO_MEMORY);
        return NULL;
    }
    *table = (track_table){.desc.size = sizeof *desc, .users = 1};
    copy_sized(&table->desc, desc);
    table->desc.type = memcpy(table->type, type, type_size);
    link_init(&table->resources);
    link_init(&table->idle);
    link_init(&table->discarded);
    link_init(&table->pins);
    link_init(&table->due_callbacks);

    LOCK_TABLES(CALLER);
    list_append(&tables, &table->in_tables);
    return table;
}

/* An unload function may free the table, so the last call to leave it does the freeing. */
static void leave(track_table *table)
{
    if (--table->users > 0)
        return;
    link_remove(&table->in_tables);
    trk_callbacks_drop(&table->due_callbacks);
    trk_index_free(&table->by_key);
    trk_index_free(&table->pin_index);
    free(table);
}

/* What has waited longest to be unloaded, if it has been idle for `linger` frames. */
static struct resource *next_to_unload(track_table *table, uint64_t linger)
{
    if (!link_is_alone(&table->discarded))
        return ITEM_OF(table->discarded.next, struct resource, in_queue);
    if (link_is_alone(&table->idle))
        return NULL;
    struct resource *oldest = ITEM_OF(table->idle.next, struct resource, in_queue);
    return table->frame - oldest->idle_since >= linger ? oldest : NULL;
}

static size_t add_bytes(size_t a, size_t b)
{
    return a > SIZE_MAX - b ? SIZE_MAX : a + b;
}

static size_t unload_idle(track_table *table, uint64_t linger, size_t budget)
{
    size_t unloaded = 0;
    for (struct resource *resource; (resource = next_to_unload(table, linger));) {
        size_t total = add_bytes(unloaded, add_bytes(resource->bytes, resource->gpu_bytes));
        /* The first may exceed the budget, or a large resource would stay for ever. */
        if (total > budget && (unloaded > 0 || budget == 0))
            break;
        unloaded = total;
        trk_resource_unload(resource);
    }
    return unloaded;
}

size_t(track_table_collect)(track_table *table, size_t byte_budget)
{
    if (!table)
        return 0;
    LOCK_TABLES(CALLER);
    table->users++;
    size_t unloaded = unload_idle(table, table->desc.linger_frames, byte_budget);
    validate_sometimes(table);
    table->frame++;
    leave(table);
    return unloaded;
}

size_t(track_table_drain)(track_table *table)
{
    if (!table)
        return 0;
    LOCK_TABLES(CALLER);
    table->users++;
    size_t unloaded = unload_idle(table, 0, SIZE_MAX);
    leave(table);
    return unloaded;
}

static struct resource *dependent_in_same_table(struct resource *resource)
{
    LIST_EACH (at, &resource->needed_by) {
        struct resource *dependent = ITEM_OF(at, struct dependency, in_needed_by)->resource;
        if (dependent->table == resource->table && !dependent->is_discarded)
            return dependent;
    }
    return NULL;
}

/* Takes the oldest resource, or first what needs it, away from those who still hold it. */
static void evict_one(track_table *table)
{
    struct resource *resource = ITEM_OF(table->resources.next, struct resource, in_table);
    for (struct resource *dependent; (dependent = dependent_in_same_table(resource));)
        resource = dependent;
    trk_resource_unload(resource);
}

void(track_table_free)(track_table *table)
{
    if (!table)
        return;
    LOCK_TABLES(CALLER);
    if (table->is_closed)
        return;
    table->is_closed = true;
    validate_sometimes(table);
    trk_pins_drop(table);
    for (unload_idle(table, 0, SIZE_MAX); !link_is_alone(&table->resources);) {
        evict_one(table);
        unload_idle(table, 0, SIZE_MAX);
    }
    trk_announce_a_load();
    leave(table);
}
