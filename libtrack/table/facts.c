/* Reads and sets what is known about a resource or a table. */
#include "table/model.h"
#include "table/sized.h"

track_status(track_set_bytes)(track_handle handle, size_t bytes)
{
    LOCK_TABLES(CALLER);
    struct resource *resource;
    track_status status = trk_resolve(handle, &resource);
    if (resource) {
        resource->bytes = bytes;
        TELL(UPDATE, .argument = {NAME(resource->anchor), bytes});
    }
    return status;
}

track_status(track_set_gpu_bytes)(track_handle handle, size_t bytes)
{
    LOCK_TABLES(CALLER);
    struct resource *resource;
    track_status status = trk_resolve(handle, &resource);
    if (resource) {
        resource->gpu_bytes = bytes;
        TELL(GPU_BYTES, .argument = {NAME(resource->anchor), bytes});
    }
    return status;
}

track_status(track_inspect)(track_handle handle, track_info *info)
{
    LOCK_TABLES(CALLER);
    struct resource *resource;
    track_status status = trk_resolve(handle, &resource);
    track_info known = {.size = sizeof known};
    if (resource) {
        known.key = resource->entry.key;
        known.state = resource->anchor->state;
        if (known.state == TRACK_STATE_FAILED)
            known.failure = resource->failure ? resource->failure : "out of memory";
        known.bytes = resource->bytes;
        known.gpu_bytes = resource->gpu_bytes;
        known.references = LOAD(resource->anchor->references);
        known.priority = resource->priority;
    }
    return copy_sized(info, &known) ? status : TRACK_INVALID_ARGUMENT;
}

static void count(track_table_info *info, const struct resource *resource)
{
    track_state state = resource->anchor->state;
    info->resources++;
    info->loading += is_loading(state);
    info->failed += state == TRACK_STATE_FAILED;
    info->idle += state == TRACK_STATE_IDLE || resource->is_discarded;
    info->references += LOAD(resource->anchor->references);
    info->bytes += resource->bytes;
    info->gpu_bytes += resource->gpu_bytes;
}

track_status track_table_inspect(track_table *table, track_table_info *info)
{
    if (!table)
        return TRACK_INVALID_ARGUMENT;
    LOCK_TABLES(CALLER);
    track_table_info known = {.size = sizeof known};
    LIST_EACH (at, &table->resources)
        count(&known, ITEM_OF(at, struct resource, in_table));
    return copy_sized(info, &known) ? TRACK_OK : TRACK_INVALID_ARGUMENT;
}
