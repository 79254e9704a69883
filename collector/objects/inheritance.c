/*
 * A child starts with no model of what it inherited, since copying one would slow every fork. Its
 * calls on such objects are folded into a log instead, which is replayed on the parent's model.
 */
#include "objects/inheritance.h"

#include "objects/handles.h"
#include "objects/ledger.h"
#include "objects/lifetimes.h"
#include "objects/properties.h"
#include "objects/references.h"

/* Like calls: of one kind, on one object, by one holder or handle. */
struct logged_call {
    uint64_t key;
    uint64_t argument[2];
    int64_t count;
    stack_id stack;
    enum wire_kind kind;
    bool may_end;
};

struct inheritance {
    struct map calls;
};

/* An object's takes less its releases since the latest fork. */
struct count_change {
    uint64_t name;
    int64_t change;
};

struct fork_point inheritance_fork(struct objects *parent)
{
    map_clear(&parent->changes_since_fork);
    parent->changes_since_fork = MAP_OF(struct count_change);
    parent->has_forked = true;
    return (struct fork_point){parent->run->last.object, parent->takes, parent->releases};
}

enum since_fork inheritance_since(const struct objects *parent, struct fork_point fork)
{
    return parent->takes != fork.takes         ? SINCE_FORK_TAKES
           : parent->releases != fork.releases ? SINCE_FORK_RELEASES
                                               : SINCE_FORK_NOTHING;
}

void inheritance_count(struct objects *objects, const struct event *event)
{
    bool is_take = event->kind == WIRE_REF || event->kind == WIRE_HANDLE_TAKE;
    bool is_release = event->kind == WIRE_UNREF || event->kind == WIRE_HANDLE_RELEASE;
    /* After the end, events are the verdicts of probes and not the program's calls. */
    if (objects->process->ending == ENDING_RUNNING) {
        objects->takes += is_take || event->kind == WIRE_CREATE;
        objects->releases += is_release || event->kind == WIRE_DESTROY;
    }
    if (!is_take && !is_release)
        return;
    struct count_change *entry = map_insert(&objects->changes_since_fork, event->argument[0]);
    entry->change += is_take ? 1 : -1;
    if (!entry->change)
        map_remove(&objects->changes_since_fork, entry);
}

struct inheritance *inheritance_open_log(struct objects *child)
{
    child->inheritance = g_new(struct inheritance, 1);
    child->inheritance->calls = MAP_OF(struct logged_call);
    return child->inheritance;
}

void inheritance_free(struct inheritance *log)
{
    if (log)
        map_clear(&log->calls);
    g_free(log);
}

size_t inheritance_length(const struct inheritance *log)
{
    return log->calls.count;
}

static void add(struct objects *child, struct logged_call call)
{
    if (!child->inheritance)
        return;
    /* Only the latest state matters. */
    uint64_t by = call.kind == WIRE_STATE ? 0 : call.argument[1];
    call.key = key_of_two(key_of_two(call.kind, call.argument[0]), by);
    struct logged_call *entry = map_insert(&child->inheritance->calls, call.key);
    call.count += entry->count;
    *entry = call;
    if (!entry->count)
        map_remove(&child->inheritance->calls, entry);
}

static bool is_release(enum wire_kind kind)
{
    return kind == WIRE_UNREF || kind == WIRE_HANDLE_RELEASE;
}

void inheritance_log(struct objects *child, const struct event *event)
{
    bool has_two = is_release(event->kind) || event->kind == WIRE_STATE;
    if (has_two || event->kind == WIRE_DESTROY || event->kind == WIRE_KEEP)
        add(child,
            (struct logged_call){.argument = {event->argument[0], has_two ? event->argument[1] : 0},
                                 .count = 1,
                                 .stack = event->stack,
                                 .kind = event->kind});
}

void inheritance_log_releases(struct objects *child, uint64_t name, int64_t count, stack_id stack,
                              bool may_end)
{
    add(child, (struct logged_call){0, {name}, count, stack, WIRE_UNREF, may_end});
}

void inheritance_log_end(struct objects *child, uint64_t name, stack_id stack)
{
    inheritance_log_releases(child, name, UINT32_MAX, stack, false);
    add(child, (struct logged_call){0, {name}, 1, stack, WIRE_DESTROY, false});
}

static void apply(struct objects *parent, const struct logged_call *call, enum wire_kind kind)
{
    static const struct scope no_scope;
    struct event event = {kind, call->stack, call->argument, .time_ns = parent->process->time_ns,
                          .scope = &no_scope};
    parent->serial++;
    if (kind == WIRE_UNREF)
        reference_release(parent, &event);
    else if (kind == WIRE_HANDLE_RELEASE)
        handle_released(parent, &event);
    else if (kind == WIRE_DESTROY)
        object_destroy(parent, &event);
    else
        object_set_property(parent, &event);
}

/* NULL if the parent has none of this name, or inherited it in turn. */
static struct object *own_object(const struct objects *parent, uint64_t name)
{
    struct object *object = named_find(&parent->live, name) ?: named_find(&parent->lingering, name);
    return object && object->origin != ORIGIN_INHERITED && object->origin != ORIGIN_NAMED ? object
                                                                                          : NULL;
}

static bool names_a_take(const struct objects *parent, const struct logged_call *call)
{
    enum pairing pairing = call->kind == WIRE_UNREF ? PAIRED_BY_HOLDER : PAIRED_BY_HANDLE;
    return call->argument[1] && ledger_find(parent, call->argument[0], pairing, call->argument[1]);
}

static void replay_named_releases(struct objects *parent, struct logged_call *call)
{
    for (; call->count > 0 && names_a_take(parent, call); call->count--)
        apply(parent, call, call->kind);
}

/* A reference that both processes released after the fork came back once, not twice. */
static void drop_shared_releases(struct objects *parent, struct logged_call *call)
{
    struct count_change *entry = map_find(&parent->changes_since_fork, call->argument[0]);
    int64_t shared = entry && entry->change < 0 ? MIN(-entry->change, MAX(call->count, 0)) : 0;
    if (shared) {
        entry->change += shared;
        call->count -= shared;
    }
}

static bool has_reference_for(const struct objects *parent, const struct logged_call *call)
{
    const struct object *object = own_object(parent, call->argument[0]);
    if (object)
        return object->references > 0;
    object = named_find(&parent->live, call->argument[0]);
    return object && !call->argument[1] && object->held[PAIRED_BY_NOTHING];
}

static void replay_other_releases(struct objects *parent, struct logged_call *call)
{
    drop_shared_releases(parent, call);
    bool has_released = false;
    for (; call->kind == WIRE_UNREF && call->count > 0 && has_reference_for(parent, call);
         call->count--, has_released = true)
        apply(parent, call, WIRE_UNREF);
    const struct object *object = own_object(parent, call->argument[0]);
    if (call->may_end && has_released && object && !object->ended && !object->references)
        apply(parent, call, WIRE_DESTROY);
    else if (!object && call->count > 0)
        add(parent, *call);
}

static void replay_rest(struct objects *parent, const struct logged_call *call)
{
    const struct object *object = own_object(parent, call->argument[0]);
    if (!object)
        add(parent, *call);
    else if (!object->ended)
        apply(parent, call, call->kind);
}

void inheritance_replay(struct objects *parent, struct fork_point fork,
                        const struct inheritance *log)
{
    g_autoptr(GArray) releases = g_array_new(false, false, sizeof(struct logged_call));
    g_autoptr(GArray) others = g_array_new(false, false, sizeof(struct logged_call));
    MAP_EACH (struct logged_call, call, &log->calls) {
        const struct object *object = own_object(parent, call->argument[0]);
        if (!object || object->id <= fork.last_object)
            g_array_append_vals(is_release(call->kind) ? releases : others, call, 1);
    }
    for (guint i = 0; i < releases->len; i++)
        replay_named_releases(parent, &g_array_index(releases, struct logged_call, i));
    for (guint i = 0; i < releases->len; i++)
        replay_other_releases(parent, &g_array_index(releases, struct logged_call, i));
    for (guint i = 0; i < others->len; i++)
        replay_rest(parent, &g_array_index(others, struct logged_call, i));
}

size_t inheritance_keep_all(struct objects *parent, struct fork_point fork)
{
    size_t count = 0;
    MAP_EACH (struct named, entry, &parent->live) {
        struct object *object = entry->value;
        if (object->id > fork.last_object || object->kept || object->origin == ORIGIN_NAMED)
            continue;
        object->kept = true;
        object_changed(parent, object);
        count++;
    }
    return count;
}
