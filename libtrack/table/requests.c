/* The ways to a first handle: by key, by adopting data, and from a weak handle. */
#include "table/slots.h"

static void set_priority(struct resource *resource, unsigned priority)
{
    resource->priority = priority;
    if (priority == TRACK_PRIORITY_NOW)
        return;
    STORE(resource->anchor->is_use_awaited, true);
    TELL(PREFETCH, .argument = {NAME(resource->anchor), priority});
}

static void call_load(struct resource *resource, track_handle loading)
{
    struct anchor *anchor = resource->anchor;
    uint64_t identity = anchor->cell.bits;
    track_table_desc desc = resource->table->desc;
    resource->loader = pthread_self();
    resource->is_in_load = true;

    TELL(PARENT_PUSH, .argument = {NAME(anchor)});
    UNLOCKED(desc.load(loading, resource->key, desc.user));
    TELL(PARENT_POP, .argument = {0});
    if (anchor->cell.bits == identity) /* otherwise the resource is gone */
        anchor->resource->is_in_load = false;
}

static track_handle start_load(track_table *table, const char *key, unsigned priority)
{
    if (!table->desc.load)
        return trk_refuse(TRACK_NOT_FOUND);
    struct resource *resource = trk_resource_new(table, key, TRACK_STATE_QUEUED, 0, 2);
    if (!resource)
        return (track_handle){0};
    set_priority(resource, priority);

    struct anchor *anchor = resource->anchor;
    track_handle handle = trk_handle_open(anchor, (track_handle){0}, NULL);
    track_handle loading = trk_handle_open(anchor, handle, NULL);
    STORE(anchor->loading, loading.bits);
    call_load(resource, loading);
    return handle;
}

static track_handle request(track_table *table, const char *key, unsigned priority)
{
    if (!table || !key)
        return trk_refuse(TRACK_INVALID_ARGUMENT);
    if (table->is_closed)
        return trk_refuse(TRACK_TABLE_FREED);
    struct resource *resource = trk_resource_find(table, key);
    if (!resource)
        return start_load(table, key, priority);

    track_handle handle = trk_resource_request(resource);
    if (handle.bits && resource->priority != TRACK_PRIORITY_NOW && resource->priority != priority)
        set_priority(resource, priority);
    return handle;
}

track_handle(track_acquire)(track_table *table, const char *key)
{
    LOCK_TABLES(CALLER);
    return request(table, key, TRACK_PRIORITY_NOW);
}

track_handle(track_prefetch)(track_table *table, const char *key, unsigned priority)
{
    LOCK_TABLES(CALLER);
    return request(table, key, priority);
}

track_handle(track_adopt)(track_table *table, const char *key, void *data, size_t bytes)
{
    LOCK_TABLES(CALLER);
    if (!table)
        return trk_refuse(TRACK_INVALID_ARGUMENT);
    if (table->is_closed)
        return trk_refuse(TRACK_TABLE_FREED);
    struct resource *resource = trk_resource_new(table, key, TRACK_STATE_READY, bytes, 1);
    if (!resource)
        return (track_handle){0};
    trk_resource_set_data(resource, data);
    return trk_resource_request(resource);
}

track_weak(track_downgrade)(track_handle handle)
{
    LOCK_TABLES(CALLER);
    struct resource *resource;
    track_status status = trk_resolve(handle, &resource);
    return (track_weak){resource ? resource->anchor->cell.bits : trk_refuse(status).bits};
}

track_handle(track_upgrade)(track_weak weak)
{
    LOCK_TABLES(CALLER);
    struct anchor *anchor = cell_at(&trk_anchors, sizeof *anchor, weak.bits);
    if (!anchor || anchor->cell.bits != weak.bits)
        return trk_refuse(TRACK_NOT_FOUND);
    track_handle handle = trk_resource_request(anchor->resource);
    if (handle.bits)
        set_priority(anchor->resource, TRACK_PRIORITY_NOW);
    return handle;
}
