/* Callbacks for the end of a load. They wait on the resource, then on the table for a pump. */
#include "table/model.h"

#include <stdlib.h>

struct callback {
    struct link link;
    track_handle handle;
    track_loaded_fn *function;
    void *user;
};

static void move_all(struct link *from, struct link *to)
{
    for (struct link *next; (next = list_take(from));)
        list_append(to, next);
}

void trk_callbacks_make_due(struct resource *resource)
{
    move_all(&resource->callbacks, &resource->table->due_callbacks);
}

void trk_callbacks_drop(struct link *callbacks)
{
    for (struct link *next; (next = list_take(callbacks));)
        free(ITEM_OF(next, struct callback, link));
}

track_status(track_when_loaded)(track_handle handle, track_loaded_fn *function, void *user)
{
    LOCK_TABLES(CALLER);
    struct resource *resource;
    track_status status = trk_resolve(handle, &resource);
    if (!resource)
        return status;
    if (!function)
        return TRACK_INVALID_ARGUMENT;
    struct callback *callback = malloc(sizeof *callback);
    if (!callback)
        return TRACK_NO_MEMORY;
    *callback = (struct callback){.handle = handle, .function = function, .user = user};
    list_append(&resource->callbacks, &callback->link);
    if (!is_loading(resource->anchor->state))
        trk_callbacks_make_due(resource);
    return TRACK_OK;
}

static bool run(struct callback *due)
{
    struct callback callback = *due;
    free(due);
    struct resource *resource = trk_resource_of(callback.handle);
    if (!resource)
        return false;
    track_state state = resource->anchor->state;
    UNLOCKED(callback.function(callback.handle, state, callback.user));
    return true;
}

size_t(track_table_pump)(track_table *table)
{
    if (!table)
        return 0;
    LOCK_TABLES(CALLER);
    /* Only those that are due now, so that a callback which asks for another cannot spin. */
    struct link batch = LIST_EMPTY_AT(batch);
    move_all(&table->due_callbacks, &batch);
    size_t count = 0;
    for (struct link *next; (next = list_take(&batch));)
        count += run(ITEM_OF(next, struct callback, link));
    return count;
}
