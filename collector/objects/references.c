/*
 * Applies takes, releases and moves. An object's count is always exact: where a release names no
 * take, unpaired.c picks one, and the tally keeps the evidence.
 */
#include "objects/references.h"

#include "objects/assets.h"
#include "objects/calls.h"
#include "objects/former_holders.h"
#include "objects/holders.h"
#include "objects/inheritance.h"
#include "objects/ledger.h"
#include "objects/lifetimes.h"
#include "objects/past.h"
#include "objects/sites.h"
#include "objects/tally.h"
#include "objects/unpaired.h"

static void count_take(struct objects *objects, struct object *object)
{
    const struct process *process = objects->process;
    if (++object->references <= object->most_references)
        return;
    object->most_references = object->references;
    object->rises += !object->rises || object->last_rise_frame != process->frame ||
                     object->last_rise_epoch != process->epoch;
    object->last_rise_frame = process->frame;
    object->last_rise_epoch = process->epoch;
}

static void enter(struct objects *objects, struct take *take, stack_id stack,
                  const struct scope *scope)
{
    struct object *object = take->object;
    bool is_anonymous = take->pairing == PAIRED_BY_NOTHING;
    take->site = object_site_find(
        objects->sites, is_anonymous ? COUNTS_ANONYMOUS : COUNTS_REFERENCES, object->site->type,
        is_anonymous && !scope->kept && !scope->parent ? 0 : stack, scope);
    take->born_epoch = take->held_epoch = objects->process->epoch;
    if (scope->parent != object->name)
        take->parent = object_named(objects, scope->parent);
    if (is_anonymous) {
        take->pair = take->parent ? pair_key(object->name, PAIRED_BY_NOTHING, scope->parent) : 0;
        tally_take(object, stack);
    }
    object_site_add(objects->sites, take->site, 0);
    ledger_enter(objects, take);
}

void reference_begin(struct objects *objects, struct take *take, const struct event *event)
{
    struct object *object = take->object;
    enter(objects, take, event->stack, event->scope);
    count_take(objects, object);
    calls_add(objects, object, CALL_TAKE, event->stack, take->holder ? take->holder->name : 0);
    if (object->extra->asset && !take->is_for_loader)
        asset_taken(objects->assets, object, event->stack);
}

static struct take take_for(struct objects *objects, struct object *object, uint64_t holder)
{
    if (!holder)
        return (struct take){.object = object};
    return (struct take){
        .object = object, .holder = holder_find(objects, holder), .pairing = PAIRED_BY_HOLDER};
}

void reference_take(struct objects *objects, const struct event *event)
{
    struct object *object = object_referenced(objects, event);
    if (object->extra->credit && !event->argument[1]) {
        /* It makes up for an inherited reference, which this process need not give back. */
        inheritance_log_releases(objects, object->name, -1, event->stack, false);
        if (--object_own_extra(objects, object)->credit == 0 && !object->references)
            object_emptied(objects, object, event->stack);
        return;
    }
    former_holder_took(objects, object, event->argument[1]);
    struct take take = take_for(objects, object, event->argument[1]);
    reference_begin(objects, &take, event);
}

static void leave(struct objects *objects, struct reference *reference)
{
    reference->site->late += reference->holder && reference->holder->died;
    object_site_remove(objects->sites, reference->site, reference->born_epoch,
                       (struct amount){.count = 1});
    if (reference->held_epoch != objects->process->epoch)
        object_past_add_reference(objects, reference);
    ledger_strike(objects, reference);
}

static void close_tally_if_even(struct objects *objects, struct object *object)
{
    if (!*reference_list(object, PAIRED_BY_NOTHING) && (!object->guessed || !object->references))
        tally_close(objects, object);
}

void reference_end(struct objects *objects, struct reference *reference, stack_id stack,
                   uint64_t holder)
{
    struct object *object = reference->object;
    bool is_tallied = reference->pairing == PAIRED_BY_NOTHING || object->guessed;
    bool is_for_loader = reference->is_for_loader;
    if (is_for_loader)
        reference->site->total--;
    else
        object_site_ended_at(reference->site, stack);
    calls_add(objects, object, CALL_RELEASE, stack, holder);
    leave(objects, reference);
    object->references--;
    if (is_tallied)
        close_tally_if_even(objects, object);
    if (object->extra->asset && !is_for_loader)
        asset_released(objects->assets, object->extra->asset);
    if (!object->references)
        object_emptied(objects, object, stack);
}

/* Of one holder's takes: the newest, unless this release is known to belong to another. */
static struct reference *choose_take(const struct objects *objects, struct reference *newest,
                                     stack_id release)
{
    if (!ledger_find_earlier(objects, newest)) {
        newest->site->sure_end_stack = release;
        return newest;
    }
    struct reference *take = newest;
    for (int i = 0; i < MOST_CANDIDATES && take; i++, take = ledger_find_earlier(objects, take))
        if (take->site->sure_end_stack == release && take->object == newest->object)
            return take;
    return newest;
}

static struct reference *take_by(const struct objects *objects, uint64_t object, uint64_t holder)
{
    return holder ? ledger_find(objects, object, PAIRED_BY_HOLDER, holder) : NULL;
}

void reference_release(struct objects *objects, const struct event *event)
{
    uint64_t name = event->argument[0], holder = event->argument[1];
    struct reference *reference = take_by(objects, name, holder);
    if (reference) {
        former_holder_released(objects, reference->object, holder, event->stack);
        reference_end(objects, choose_take(objects, reference, event->stack), event->stack, holder);
        return;
    }
    reference = unpaired_guess(objects, event);
    if (!reference) {
        inheritance_log(objects, event);
        unpaired_release_nothing(objects, event);
        return;
    }
    struct object *object = reference->object;
    if (reference->pairing != PAIRED_BY_NOTHING) {
        tally_take(object, reference->site->stack);
        unpaired_remember(objects, reference, event->stack, holder);
    }
    tally_release(object, event->stack);
    former_holder_released(objects, object, holder, event->stack);
    reference_end(objects, reference, event->stack, holder);
}

void reference_hand_over(struct objects *objects, struct reference *reference, uint64_t to,
                         stack_id stack)
{
    struct take take = {.object = reference->object,
                        .parent = reference->extra->parent,
                        .holder = holder_find(objects, to),
                        .site = reference->site,
                        .pair = reference->pairing == PAIRED_BY_HANDLE ? reference->extra->pair : 0,
                        .serial = reference->serial,
                        .born_epoch = reference->born_epoch,
                        .held_epoch = objects->process->epoch,
                        .copied_from = reference->extra->copied_from,
                        .pairing = reference->pairing,
                        .is_for_loader = reference->is_for_loader};
    reference->site->late += reference->holder && reference->holder->died;
    if (reference->held_epoch != take.held_epoch)
        object_past_add_reference(objects, reference);
    object_use(take.parent);
    ledger_enter(objects, &take);
    ledger_strike(objects, reference);
    calls_add(objects, take.object, CALL_MOVE, stack, to);
}

/* It gains or loses its holder, and so changes sites. */
static void convert(struct objects *objects, struct reference *reference, const struct event *event)
{
    struct object *object = reference->object;
    stack_id taken = reference->site->stack;
    bool is_presumed = false;
    if (reference->pairing == PAIRED_BY_NOTHING &&
        !((calls_ends_with_take(object, &taken) || tally_only_take(object, &taken)) &&
          tally_strike(object, taken))) {
        taken = event->stack;
        tally_release(object, taken);
        is_presumed = !event->tid;
    }
    struct scope scope = {reference->extra->parent ? reference->extra->parent->name : 0,
                          reference->site->tag, reference->site->kept};
    leave(objects, reference);
    struct take take = take_for(objects, object, event->argument[2]);
    enter(objects, &take, taken, &scope);
    /* A survivor whose holder the scan found is no example of how references come back. */
    if (!is_presumed)
        close_tally_if_even(objects, object);
    calls_add(objects, object, CALL_MOVE, event->stack, event->argument[2]);
}

void reference_move(struct objects *objects, const struct event *event)
{
    uint64_t name = event->argument[0], from = event->argument[1], to = event->argument[2];
    if (from == to)
        return;
    struct reference *reference = take_by(objects, name, from);
    if (!reference) {
        const struct reference *arrived = take_by(objects, name, to);
        if (from && arrived && arrived->holder->was_moved)
            return; /* realloc has moved it already */
        reference = unpaired_guess(objects, event);
    }
    if (!reference) {
        if (!objects->process->forked)
            object_misused(objects, MISUSE_MOVED_NOTHING, NULL, event->stack, 0, 0);
    } else if (reference->pairing != PAIRED_BY_NOTHING && to) {
        reference_hand_over(objects, reference, to, event->stack);
    } else if (reference->pairing != PAIRED_BY_NOTHING || to) {
        convert(objects, reference, event);
    }
}
