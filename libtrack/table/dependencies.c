/* Resources that need others. A dependency that would close a cycle is refused. */
#include "table/search.h"

#include <stdlib.h>

static bool would_close_cycle(struct resource *resource, struct resource *needed)
{
    if (link_is_alone(&resource->needed_by))
        return resource == needed;
    struct search search = trk_search_from(needed);
    for (struct resource *next; (next = trk_search_next(&search));) {
        if (next == resource)
            return true;
        trk_search_add_needs(&search, next);
    }
    return false;
}

/* For a resource that is ready already, a dependency says nothing about the order of loads. */
static void tell_order(const struct resource *resource, const struct resource *needed)
{
    if (resource->anchor->state != TRACK_STATE_READY)
        TELL(DEPEND, .argument = {NAME(resource->anchor), NAME(needed->anchor)});
}

static track_status add_dependency(struct resource *resource, struct resource *needed,
                                   track_handle source)
{
    struct dependency *dependency = malloc(sizeof *dependency);
    if (!dependency)
        return TRACK_NO_MEMORY;
    *dependency = (struct dependency){.resource = resource, .needed = needed};
    dependency->handle = trk_handle_open(needed->anchor, source, resource->anchor);
    if (!dependency->handle.bits) {
        free(dependency);
        return track_last_error();
    }
    list_append(&resource->needs, &dependency->in_needs);
    list_append(&needed->needed_by, &dependency->in_needed_by);
    resource->unready_needs += is_loading(needed->anchor->state);
    tell_order(resource, needed);
    return TRACK_OK;
}

static track_status depend(struct resource *resource, struct resource *needed, track_handle source)
{
    if (would_close_cycle(resource, needed)) {
        trk_load_fail(resource, "circular dependency", needed);
        return TRACK_CIRCULAR;
    }
    if (needed->anchor->state == TRACK_STATE_FAILED) {
        tell_order(resource, needed);
        trk_load_fail(resource, "its dependency failed", needed);
        return TRACK_LOAD_FAILED;
    }
    if (resource->anchor->state == TRACK_STATE_READY && is_loading(needed->anchor->state))
        return TRACK_NOT_LOADING;
    return add_dependency(resource, needed, source);
}

track_status(track_depend)(track_handle handle, track_handle needed_handle)
{
    LOCK_TABLES(CALLER);
    struct resource *resource, *needed;
    track_status status = trk_resolve(handle, &resource);
    if (!resource)
        return status;
    status = trk_resolve(needed_handle, &needed);
    if (needed)
        status = depend(resource, needed, needed_handle);
    /* A loader that ignores the result must not publish something with a part missing. */
    if (status != TRACK_OK)
        trk_load_fail(resource, "a dependency could not be had", NULL);
    return status;
}

void trk_dependencies_drop(struct resource *resource)
{
    for (struct link *next; (next = list_take(&resource->needs));) {
        struct dependency *dependency = ITEM_OF(next, struct dependency, in_needs);
        link_remove(&dependency->in_needed_by);
        trk_handle_close(dependency->handle);
        free(dependency);
    }
}

void trk_dependents_detach(struct resource *resource)
{
    for (struct link *next; (next = list_take(&resource->needed_by));) {
        struct dependency *dependency = ITEM_OF(next, struct dependency, in_needed_by);
        struct resource *dependent = dependency->resource;
        dependency->needed = NULL;
        if (is_loading(dependent->anchor->state)) {
            trk_load_fail(dependent, "the table of its dependency was freed", resource);
            trk_resource_rest(dependent);
        }
    }
}
