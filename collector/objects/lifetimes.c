/*
 * Begins and ends objects. An ended one stays while references or users need it, and a while longer
 * to catch misuse.
 */
#include "objects/lifetimes.h"

#include "objects/assets.h"
#include "objects/calls.h"
#include "objects/evictions.h"
#include "objects/forced_ends.h"
#include "objects/frames.h"
#include "objects/holders.h"
#include "objects/inheritance.h"
#include "objects/past.h"
#include "objects/rows.h"
#include "objects/sites.h"
#include "objects/tally.h"
#include "objects/unpaired.h"
#include "state/misuses.h"

#include <wire/event.h>

enum { REMEMBERED_OBJECTS = 32768, MOST_LONG_GONE = 500000 };

const struct object_extra no_object_extra;
static const struct scope no_scope;

void object_misused(struct objects *objects, enum misuse_kind kind, const struct object *object,
                    stack_id stack, stack_id ended, stack_id origin)
{
    struct misuse misuse = {kind, .stack = stack, .ended_stack = ended, .origin_stack = origin};
    if (object) {
        misuse.type = object->site->type;
        misuse.key = asset_lasting_key(objects->assets, object->extra->asset);
    }
    misuses_add(objects->process->misuses, &misuse);
}

bool object_misused_late(struct objects *objects, enum misuse_kind kind, const struct event *event)
{
    const struct gone_object *gone = map_find(&objects->long_gone, event->argument[0]);
    if (!gone || (kind != MISUSE_RELEASED_AGAIN && !gone->created_stack))
        return false;
    misuses_add(
        objects->process->misuses,
        &(struct misuse){kind, .type = gone->type, .stack = event->stack,
                         .ended_stack = gone->ended_stack,
                         .origin_stack = kind == MISUSE_RELEASED_AGAIN ? 0 : gone->created_stack});
    return true;
}

void object_free_parts(void *object)
{
    struct object *parts = object;
    g_clear_pointer(&parts->calls, g_free);
    g_clear_pointer(&parts->tally, g_free);
}

/* Takes the object off the list of rows to write. */
static void object_unchanged(struct objects *objects, struct object *object)
{
    guint index = object->dirty_index;
    if (!index)
        return;
    struct object *last = objects->dirty->pdata[objects->dirty->len - 1];
    g_ptr_array_remove_index_fast(objects->dirty, index - 1);
    last->dirty_index = index;
    object->dirty_index = 0;
}

/* Drops whatever of an ended object nothing needs any more. */
static void settle(struct objects *objects, struct object *object)
{
    if (!object->ended || object->references || object->users)
        return;
    if (object->is_history && object->dirty_index)
        object_row_write(objects, object);
    else if (object->stored && !object->is_history)
        object_row_delete(objects, object);
    object_unchanged(objects, object);
    if (object->is_remembered)
        return;
    asset_unuse(objects->assets, object->extra->asset);
    object_free_parts(object);
    slab_give(&objects->object_extra_slab, object_own_extra(objects, object));
    slab_give(&objects->object_slab, object);
}

static void forget(struct objects *objects, const struct object *object)
{
    named_remove(&objects->recent, object->name);
    struct gone_object *gone = objects->long_gone.count < MOST_LONG_GONE
                                   ? map_insert(&objects->long_gone, object->name)
                                   : map_find(&objects->long_gone, object->name);
    if (gone)
        *gone = (struct gone_object){object->name, object->site->type,
                                     object->origin == ORIGIN_CREATED ? object->site->stack : 0,
                                     object->extra->ended_stack};
}

static void remember(struct objects *objects, struct object *object)
{
    named_set(&objects->recent, object->name, object);
    object->is_remembered = true;
    GPtrArray *ring = objects->recent_ring;
    if (ring->len < REMEMBERED_OBJECTS) {
        g_ptr_array_add(ring, object);
        return;
    }
    struct object *oldest = ring->pdata[objects->recent_next];
    ring->pdata[objects->recent_next] = object;
    objects->recent_next = (objects->recent_next + 1) % REMEMBERED_OBJECTS;
    if (named_find(&objects->recent, oldest->name) == oldest)
        forget(objects, oldest);
    oldest->is_remembered = false;
    settle(objects, oldest);
}

static void start_lingering(struct objects *objects, struct object *object)
{
    struct object *older = named_find(&objects->lingering, object->name);
    object_own_extra(objects, object)->older = older;
    if (older)
        object_own_extra(objects, older)->newer = object;
    named_set(&objects->lingering, object->name, object);
}

static void stop_lingering(struct objects *objects, struct object *object)
{
    struct object_extra *extra = object_own_extra(objects, object);
    if (extra->older)
        object_own_extra(objects, extra->older)->newer = extra->newer;
    if (extra->newer)
        object_own_extra(objects, extra->newer)->older = extra->older;
    else if (extra->older)
        named_set(&objects->lingering, object->name, extra->older);
    else
        named_remove(&objects->lingering, object->name);
    extra->older = extra->newer = NULL;
}

static void end_object(struct objects *objects, struct object *object, stack_id stack)
{
    named_remove(&objects->live, object->name);
    struct object_extra *extra = object_own_extra(objects, object);
    object->ended = true;
    extra->ended_stack = stack;
    extra->ended_epoch = objects->process->epoch;
    extra->ended_frame = objects->process->frame;
    extra->ended_serial = objects->serial;
    object_changed(objects, object);
    if (object->origin != ORIGIN_NAMED) {
        objects->dying = object->name;
        remember(objects, object);
        object_past_add_object(objects, object);
    }
    if (object->references)
        start_lingering(objects, object);
    struct object *parent = g_steal_pointer(&extra->parent);
    settle(objects, object);
    object_unuse(objects, parent);
}

static void destroy(struct objects *objects, struct object *object, const struct event *event)
{
    if (object->references) {
        eviction_judge(objects, object, event->stack);
        forced_end_note(objects, object);
    }
    if (object->origin == ORIGIN_CREATED) {
        object_site_remove(objects->sites, object->site, object->born_epoch,
                           (struct amount){1, object->bytes, object->extra->gpu_bytes});
        object_site_ended_at(object->site, event->stack);
        object_frames_count(objects->frames, FRAME_DESTROY, object, event->stack);
        asset_unloaded(objects->assets, object, event);
    }
    if (object->extra->data)
        objects->unloading = object->name;
    object->revived = false;
    holder_object_ended(objects, object);
    end_object(objects, object, event->stack);
}

struct object *object_use(struct object *object)
{
    if (object)
        object->users++;
    return object;
}

void object_unuse(struct objects *objects, struct object *object)
{
    if (!object || --object->users)
        return;
    if (object->origin == ORIGIN_NAMED && !object->ended)
        end_object(objects, object, 0);
    else
        settle(objects, object);
}

void object_judge_revival(struct objects *objects, struct object *object)
{
    /* Where some objects are never created, one of those may simply have reused the address. */
    uint64_t takes = object->revived && !objects->has_uncreated ? object->most_references : 0;
    for (uint64_t i = 0; i < takes; i++)
        object_misused(objects, MISUSE_TAKEN_AFTER_DESTROY, object, object->site->stack,
                       object->extra->ended_stack, 0);
    object->was_misused = object->was_used_late = takes > 0;
    object->revived = false;
}

void object_emptied(struct objects *objects, struct object *object, stack_id stack)
{
    object->emptied_stack = stack;
    object->guessed = GUESSED_NOTHING;
    objects->dying = object->name;
    asset_emptied(objects->assets, object);
    if (object->ended) {
        forced_end_forget(objects, object);
        stop_lingering(objects, object);
        settle(objects, object);
    } else if (object->revived) {
        /* It stays as it was: destroyed, at the same line. */
        object_judge_revival(objects, object);
        unpaired_inherit_evidence(objects, object, named_find(&objects->recent, object->name));
        object->origin = ORIGIN_CREATED;
        end_object(objects, object, object->extra->ended_stack);
    } else if (object->origin == ORIGIN_REFERENCED) {
        objects->has_uncreated = true;
        end_object(objects, object, stack);
    } else if (object->origin == ORIGIN_INHERITED && !object->extra->credit) {
        end_object(objects, object, stack);
    }
}

static struct object *add_object(struct objects *objects, uint64_t name)
{
    struct object *object = slab_take(&objects->object_slab);
    object->id = ++objects->run->last.object;
    object->life = (uint32_t)object->id;
    object->name = name;
    object->extra = &no_object_extra;
    object->state = STATE_READY;
    object->born_epoch = objects->process->epoch;
    object->born_frame = objects->process->frame;
    named_set(&objects->live, name, object);
    object_changed(objects, object);
    return object;
}

struct object *object_named(struct objects *objects, uint64_t name)
{
    struct object *object = named_find(&objects->live, name);
    if (name && !object) {
        object = add_object(objects, name);
        object->origin = ORIGIN_NAMED;
        object->site = object_site_find(objects->sites, COUNTS_OBJECTS, NULL, 0, &no_scope);
    }
    return object_use(object);
}

/* The parent process has gone on since the fork, so its object only lends a type and key. */
static const struct object *inherited_likeness(const struct objects *objects, uint64_t name)
{
    const struct object *object = NULL;
    while (!object && (objects = objects->forked_from)) {
        object = named_find(&objects->live, name);
        if (!object)
            object = named_find(&objects->recent, name);
    }
    return object;
}

struct object *object_referenced(struct objects *objects, const struct event *event)
{
    uint64_t name = event->argument[0];
    struct object *object = named_find(&objects->live, name);
    if (object && object->origin != ORIGIN_NAMED)
        return object;
    if (!object)
        object = add_object(objects, name);
    const struct object *like = named_find(&objects->recent, name);
    object->revived = like && like->origin == ORIGIN_CREATED;
    object->origin = ORIGIN_REFERENCED;
    if (object->revived) {
        object_own_extra(objects, object)->ended_stack = like->extra->ended_stack;
        object->life = like->life;
    } else if (objects->process->forked) {
        object->origin = ORIGIN_INHERITED;
        like = inherited_likeness(objects, name);
    } else {
        like = NULL;
    }
    const char *type = like ? like->site->type : NULL;
    object->site = object_site_find(objects->sites, COUNTS_OBJECTS, type, event->stack, &no_scope);
    if (like && like->extra->asset)
        object_own_extra(objects, object)->asset =
            asset_use(objects->assets, type, asset_key(like->extra->asset));
    return object;
}

void object_set_parent(struct objects *objects, struct object *object, uint64_t parent)
{
    struct object_extra *extra = object_own_extra(objects, object);
    struct object *old = extra->parent;
    extra->parent = object_named(objects, parent);
    extra->parent_id = extra->parent ? extra->parent->id : 0;
    object_changed(objects, object);
    object_unuse(objects, old);
}

void object_create(struct objects *objects, const struct event *event)
{
    uint64_t name = event->argument[0];
    struct object *object = named_find(&objects->live, name);
    if (object && object->origin == ORIGIN_CREATED) {
        object_misused(objects, MISUSE_CREATED_TWICE, object, event->stack, 0, object->site->stack);
        destroy(objects, object, event);
        object = NULL;
    }
    if (!object)
        object = add_object(objects, name);
    const char *type = run_text(objects->run, event->text[0] ? event->text[0] : "object");
    object->origin = ORIGIN_CREATED;
    object->revived = false;
    object->life = (uint32_t)object->id;
    if (object->extra->credit)
        object_own_extra(objects, object)->credit = 0;
    object->site =
        object_site_find(objects->sites, COUNTS_OBJECTS, type, event->stack, event->scope);
    object->born_epoch = objects->process->epoch;
    object->bytes = wire_stated_bytes(event->argument[1]);
    object->kept |= event->scope->kept;
    object_changed(objects, object);
    if (event->scope->parent && event->scope->parent != name)
        object_set_parent(objects, object, event->scope->parent);
    asset_unuse(objects->assets, object->extra->asset);
    asset_loaded(objects->assets, object, event->text[1], event);
    object_site_add(objects->sites, object->site, object->bytes);
    object_frames_count(objects->frames, FRAME_CREATE, object, event->stack);
    holder_object_began(objects, object);
}

void object_destroy(struct objects *objects, const struct event *event)
{
    struct object *object = named_find(&objects->live, event->argument[0]);
    if (object && object->origin != ORIGIN_NAMED && !object->revived) {
        if (object->origin == ORIGIN_INHERITED)
            inheritance_log(objects, event);
        destroy(objects, object, event);
        return;
    }
    struct object *ended = named_find(&objects->recent, event->argument[0]);
    if (ended && ended->was_misused)
        ended->was_misused = false; /* the stale take is the cause */
    else if (ended && ended->origin == ORIGIN_CREATED)
        object_misused(objects, MISUSE_DESTROYED_TWICE, ended, event->stack,
                       ended->extra->ended_stack, ended->site->stack);
    else if (ended || objects->process->forked)
        inheritance_log(objects, event);
    else if (!object_misused_late(objects, MISUSE_DESTROYED_TWICE, event))
        object_misused(objects, MISUSE_UNKNOWN_OBJECT, NULL, event->stack, 0, 0);
}
