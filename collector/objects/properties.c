/*
 * Applies what events say about an object. Only a created one has a size and a state; a forked
 * child only logs those that it inherited.
 */
#include "objects/properties.h"

#include "objects/assets.h"
#include "objects/frames.h"
#include "objects/inheritance.h"
#include "objects/kept_blocks.h"
#include "objects/lifetimes.h"
#include "objects/sites.h"

#include <wire/event.h>

enum { LONGEST_CHECKED_LINEAGE = 64 };

static void resize(struct objects *objects, struct object *object, uint64_t bytes,
                   uint64_t gpu_bytes)
{
    struct amount change = {0, bytes - object->bytes, gpu_bytes - object->extra->gpu_bytes};
    if (!change.bytes && !change.gpu_bytes)
        return;
    object->bytes = bytes;
    if (change.gpu_bytes)
        object_own_extra(objects, object)->gpu_bytes = gpu_bytes;
    object_site_change(objects->sites, object->site, object->born_epoch, change);
    object_frames_resize(objects->frames, object, change.bytes + change.gpu_bytes);
}

static void update(struct objects *objects, struct object *object, const struct event *event)
{
    const char *key = event->text[0];
    resize(objects, object, wire_stated_bytes(event->argument[1]), object->extra->gpu_bytes);
    if (!key || g_strcmp0(key, asset_key(object->extra->asset)) == 0)
        return;
    asset_unloaded(objects->assets, object, event);
    asset_unuse(objects->assets, object->extra->asset);
    asset_loaded(objects->assets, object, key, event);
}

static bool descends_from(const struct object *object, const struct object *ancestor)
{
    for (int i = 0; i < LONGEST_CHECKED_LINEAGE && object && object != ancestor; i++)
        object = object->extra->parent;
    return object == ancestor;
}

/* What was begun during a load that needs it was made on its behalf, on whichever thread. */
static void depend(struct objects *objects, struct object *object, const struct event *event)
{
    struct object *needed = named_find(&objects->live, event->argument[1]);
    if (!needed)
        return;
    asset_depends(objects->assets, object, needed);
    if (state_is_loading(object->state) && needed->origin == ORIGIN_CREATED &&
        needed->id > object->id && !needed->extra->parent_id && !descends_from(object, needed)) {
        object_set_parent(objects, needed, object->name);
        asset_updated(objects->assets, needed, event->time_ns);
    }
}

static void set_parent(struct objects *objects, struct object *object, const struct event *event)
{
    if (descends_from(named_find(&objects->live, event->argument[1]), object))
        object_misused(objects, MISUSE_OWN_ANCESTOR, object, event->stack, 0, 0);
    else
        object_set_parent(objects, object, event->argument[1]);
}

static void set_state(struct objects *objects, struct object *object, const struct event *event)
{
    if (event->argument[1] > STATE_IDLE) {
        object_misused(objects, MISUSE_UNKNOWN_STATE, object, event->stack, 0, 0);
        return;
    }
    asset_state_changes(objects->assets, object, event);
    object->state = event->argument[1];
}

static void use(struct objects *objects, const struct object *object, const struct event *event)
{
    asset_used(objects->assets, object, event->time_ns);
    if (object->state != STATE_READY && object->state != STATE_IDLE)
        object_misused(objects,
                       object->state == STATE_FAILED ? MISUSE_USED_AFTER_FAILURE
                                                     : MISUSE_USED_BEFORE_READY,
                       object, event->stack, 0, object->site->stack);
}

static void set_of_created(struct objects *objects, struct object *object,
                           const struct event *event)
{
    switch (event->kind) {
    case WIRE_UPDATE:
        update(objects, object, event);
        break;
    case WIRE_DATA:
        object_own_extra(objects, object)->data = event->argument[1];
        break;
    case WIRE_DISCARD:
        asset_unloaded(objects->assets, object, event);
        object->state = STATE_IDLE;
        break;
    case WIRE_GPU_BYTES:
        resize(objects, object, object->bytes, wire_stated_bytes(event->argument[1]));
        break;
    case WIRE_STATE:
        set_state(objects, object, event);
        break;
    case WIRE_PREFETCH:
        asset_prefetched(objects->assets, object, event->argument[1]);
        break;
    case WIRE_DEPEND:
        depend(objects, object, event);
        break;
    case WIRE_USE:
    case WIRE_KEEP:
    case WIRE_PARENT:
        WIRE_OBJECT_KINDS(WIRE_CASE)
        WIRE_PROCESS_KINDS(WIRE_CASE)
        g_assert_not_reached();
    }
}

/* One row tells the report that what is left at the end may be held on purpose. */
static void keep_left_out(struct objects *objects, uint64_t name)
{
    if (objects->has_left_out_a_kept)
        return;
    objects->has_left_out_a_kept = true;
    struct object *object = object_named(objects, name);
    object->kept = true;
    object_changed(objects, object);
}

static void set_of_absent(struct objects *objects, const struct event *event)
{
    struct object *ended = named_find(&objects->recent, event->argument[0]);
    if (event->kind == WIRE_USE && ended && ended->origin == ORIGIN_CREATED) {
        ended->was_used_late = true;
        object_misused(objects, MISUSE_USED_AFTER_DESTROY, ended, event->stack,
                       ended->extra->ended_stack, ended->site->stack);
    } else if (event->kind == WIRE_KEEP && objects->run->options.object_sample < 1) {
        keep_left_out(objects, event->argument[0]);
    } else if (event->kind == WIRE_KEEP && !objects->process->forked) {
        kept_blocks_add(objects, event);
    } else if (!objects->process->forked &&
               (event->kind != WIRE_USE || ended ||
                !object_misused_late(objects, MISUSE_USED_AFTER_DESTROY, event))) {
        object_misused(objects, MISUSE_UNKNOWN_OBJECT, NULL, event->stack, 0, 0);
    }
}

void object_set_property(struct objects *objects, const struct event *event)
{
    struct object *object = named_find(&objects->live, event->argument[0]);
    if (!object || object->origin == ORIGIN_NAMED || object->origin == ORIGIN_INHERITED)
        inheritance_log(objects, event);
    if (!object || object->origin == ORIGIN_NAMED) {
        set_of_absent(objects, event);
        return;
    }
    if (event->kind == WIRE_USE) {
        use(objects, object, event);
        return;
    }
    if (event->kind == WIRE_KEEP)
        object->kept = true;
    else if (event->kind == WIRE_PARENT)
        set_parent(objects, object, event);
    else if (object->origin == ORIGIN_CREATED)
        set_of_created(objects, object, event);
    asset_updated(objects->assets, object, event->time_ns);
    object_changed(objects, object);
}
