/* How a load goes on and ends, and how its end reaches the resources that need it. */
#include "table/slots.h"

#include <stdio.h>
#include <string.h>

static void explain(struct resource *resource, const char *reason, const struct resource *culprit)
{
    const char *name = culprit->entry.key ? culprit->key : culprit->table->type;
    if (asprintf(&resource->failure, "%s: %s", reason, name) < 0)
        resource->failure = NULL;
}

static void end_load(struct resource *resource, track_state state, struct link *ended)
{
    trk_resource_set_state(resource, state);
    trk_callbacks_make_due(resource);
    list_append(ended, &resource->in_queue);
}

static void pass_on(const struct resource *needed, struct resource *resource, struct link *ended)
{
    if (!is_loading(resource->anchor->state))
        return;
    if (needed->anchor->state == TRACK_STATE_FAILED) {
        explain(resource, "its dependency failed", needed);
        end_load(resource, TRACK_STATE_FAILED, ended);
    } else if (--resource->unready_needs == 0 && resource->has_data) {
        end_load(resource, TRACK_STATE_READY, ended);
    }
}

/* The first resource is left to the caller, who still has to put it to rest. */
static void end_with_dependents(struct resource *first, track_state state)
{
    struct link ended = LIST_EMPTY_AT(ended);
    end_load(first, state, &ended);
    for (struct link *next; (next = list_take(&ended));) {
        struct resource *resource = ITEM_OF(next, struct resource, in_queue);
        LIST_EACH (at, &resource->needed_by)
            pass_on(resource, ITEM_OF(at, struct dependency, in_needed_by)->resource, &ended);
        if (resource != first)
            trk_resource_rest(resource);
    }
    trk_announce_a_load();
}

void trk_load_fail(struct resource *resource, const char *reason, const struct resource *culprit)
{
    if (!is_loading(resource->anchor->state))
        return;
    if (culprit)
        explain(resource, reason, culprit);
    else
        resource->failure = strdup(reason);
    end_with_dependents(resource, TRACK_STATE_FAILED);
}

void trk_load_abandon(struct resource *resource)
{
    if (LOAD(resource->anchor->references) > 0)
        trk_load_fail(resource, "the loader gave up without publishing", NULL);
}

static track_status resolve_loading(track_handle loading, struct resource **resource)
{
    track_status status = trk_resolve(loading, resource);
    if (status != TRACK_OK && status != TRACK_TABLE_FREED)
        return status;
    struct slot *slot = slot_of(loading);
    return slot && slot->anchor->loading == loading.bits ? status : TRACK_NOT_LOADING;
}

/* A loader that outlives its table is still done with its handle. */
static track_status consume(track_handle loading, track_status status)
{
    if (status == TRACK_OK || status == TRACK_TABLE_FREED)
        trk_handle_close(loading);
    return status;
}

static void publish(struct resource *resource, void *data, size_t bytes)
{
    struct anchor *anchor = resource->anchor;
    resource->bytes = bytes;
    TELL(UPDATE, .argument = {NAME(anchor), bytes});
    trk_resource_set_data(resource, data);
    if (!is_loading(anchor->state))
        return;
    if (resource->unready_needs == 0)
        end_with_dependents(resource, TRACK_STATE_READY);
    else if (anchor->state != TRACK_STATE_PROCESSING)
        trk_resource_set_state(resource, TRACK_STATE_PROCESSING);
}

track_status(track_publish)(track_handle loading, void *data, size_t bytes)
{
    LOCK_TABLES(CALLER);
    struct resource *resource;
    track_status status = resolve_loading(loading, &resource);
    if (status == TRACK_OK)
        publish(resource, data, bytes);
    return consume(loading, status);
}

track_status(track_fail)(track_handle loading, const char *reason)
{
    LOCK_TABLES(CALLER);
    struct resource *resource;
    track_status status = resolve_loading(loading, &resource);
    if (status == TRACK_OK)
        trk_load_fail(resource, reason ? reason : "no reason was given", NULL);
    return consume(loading, status);
}

static bool is_wanted(struct resource *resource)
{
    return is_loading(resource->anchor->state) &&
           (resource->is_pinned || LOAD(resource->anchor->references) > 1);
}

bool(track_cancel_if_unwanted)(track_handle loading)
{
    LOCK_TABLES(CALLER);
    struct resource *resource;
    track_status status = resolve_loading(loading, &resource);
    bool is_unwanted = status == TRACK_OK ? !is_wanted(resource) : status == TRACK_TABLE_FREED;
    return is_unwanted && trk_handle_close(loading);
}

track_status(track_set_stage)(track_handle loading, track_state stage)
{
    LOCK_TABLES(CALLER);
    struct resource *resource;
    track_status status = resolve_loading(loading, &resource);
    if (status != TRACK_OK)
        return status;
    if (!is_loading(stage))
        return TRACK_INVALID_ARGUMENT;
    if (!is_loading(resource->anchor->state))
        return TRACK_LOAD_FAILED;
    if (resource->anchor->state != stage)
        trk_resource_set_state(resource, stage);
    return TRACK_OK;
}
