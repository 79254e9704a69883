/*
 * Decides which reference a release means. The count of each object is always exact. Where a
 * release names no take, one is picked to keep that count, and the tally keeps the evidence.
 */
#include "objects/references.h"

#include "objects/assets.h"
#include "objects/calls.h"
#include "objects/holders.h"
#include "objects/ledger.h"
#include "objects/lifetimes.h"
#include "objects/past.h"
#include "objects/sites.h"
#include "objects/tally.h"

enum { MOST_CANDIDATES = 8 };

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

static void enter(struct objects *objects, struct reference *model, stack_id stack,
                  const struct scope *scope)
{
    struct object *object = model->object;
    bool is_anonymous = model->pairing == PAIRED_BY_NOTHING;
    model->site = object_site_find(
        objects->sites, is_anonymous ? COUNTS_ANONYMOUS : COUNTS_REFERENCES, object->site->type,
        is_anonymous && !scope->kept && !scope->parent ? 0 : stack, scope);
    model->born_epoch = model->held_epoch = objects->process->epoch;
    if (scope->parent != object->name)
        model->parent = object_named(objects, scope->parent);
    if (is_anonymous) {
        model->pair = model->parent ? pair_key(object->name, PAIRED_BY_NOTHING, scope->parent) : 0;
        tally_take(object, stack);
    }
    object_site_add(objects->sites, model->site, 0);
    ledger_enter(objects, model);
}

void reference_begin(struct objects *objects, struct reference *model, const struct event *event)
{
    struct object *object = model->object;
    enter(objects, model, event->stack, event->scope);
    count_take(objects, object);
    calls_add(objects, object, CALL_TAKE, event->stack, model->holder ? model->holder->name : 0);
    if (object->asset)
        asset_taken(objects->assets, object, event->stack);
}

static struct reference model_for(struct objects *objects, struct object *object, uint64_t holder)
{
    if (!holder)
        return (struct reference){.object = object};
    return (struct reference){.object = object,
                              .holder = holder_find(objects, holder),
                              .pair = pair_key(object->name, PAIRED_BY_HOLDER, holder),
                              .pairing = PAIRED_BY_HOLDER};
}

void reference_take(struct objects *objects, const struct event *event)
{
    struct object *object = object_referenced(objects, event);
    if (object->credit && !event->argument[1]) {
        /* It makes up for an inherited reference, which this process need not give back. */
        if (--object->credit == 0 && !object->references)
            object_emptied(objects, object, event->stack);
        return;
    }
    struct reference model = model_for(objects, object, event->argument[1]);
    reference_begin(objects, &model, event);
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
    object_site_ended_at(reference->site, stack);
    calls_add(objects, object, CALL_RELEASE, stack, holder);
    leave(objects, reference);
    object->references--;
    if (is_tallied)
        close_tally_if_even(objects, object);
    if (object->asset)
        asset_released(objects->assets, object->asset);
    if (!object->references)
        object_emptied(objects, object, stack);
}

/* Of one holder's takes: the newest, unless this release is known to belong to another. */
static struct reference *choose_take(struct reference *newest, stack_id release)
{
    if (!newest->of_pair.next || newest->of_pair.next->holder != newest->holder) {
        newest->site->sure_end_stack = release;
        return newest;
    }
    struct reference *take = newest;
    for (int i = 0; i < MOST_CANDIDATES && take && take->holder == newest->holder; i++) {
        if (take->site->sure_end_stack == release && take->object == newest->object)
            return take;
        take = take->of_pair.next;
    }
    return newest;
}

/* The object that a release of this name means, if it has references to release. */
static struct object *object_with_references(const struct objects *objects, uint64_t name)
{
    struct object *object = named_find(&objects->live, name);
    return object && object->references ? object : named_find(&objects->lingering, name);
}

/* A destructor gives back what was taken on its object's behalf. */
static struct reference *guess_anonymous(const struct objects *objects, struct object *object,
                                         const struct scope *scope)
{
    struct reference *newest = *reference_list(object, PAIRED_BY_NOTHING);
    if (!newest || !newest->of_object.next)
        return newest;
    uint64_t parents[] = {scope->parent, objects->dying};
    for (size_t i = 0; i < G_N_ELEMENTS(parents); i++) {
        struct reference *owned =
            named_find(&objects->pairs, pair_key(object->name, PAIRED_BY_NOTHING, parents[i]));
        if (owned && owned->object == object)
            return owned;
    }
    return newest;
}

/* A holder that was copied elsewhere has usually been freed since. */
static struct reference *guess_named(struct object *object, stack_id release)
{
    struct reference *best = NULL, *take = *reference_list(object, PAIRED_BY_HOLDER);
    int best_score = -1;
    for (int i = 0; i < MOST_CANDIDATES && take; i++, take = take->of_object.next) {
        int score = 8 * (take->pairing == PAIRED_BY_HOLDER) +
                    4 * (take->holder && !take->holder->is_object) +
                    2 * (take->holder && take->holder->died) + (take->site->end_stack == release);
        if (score > best_score) {
            best = take;
            best_score = score;
        }
    }
    return best;
}

/* If the count later falls short, a holder that released twice is the likeliest cause. */
static void remember_stray(struct object *object, stack_id stack, uint64_t holder)
{
    stack_id earlier = 0;
    bool is_repeat = calls_find(object, CALL_RELEASE, holder, &earlier);
    if (!object->strays || (is_repeat && !object->stray_earlier_stack)) {
        object->stray_stack = stack;
        object->stray_earlier_stack = earlier;
    }
    object->strays += object->strays < UINT8_MAX;
}

/* The reference for a release or move that names none; NULL if the object has no such thing. */
static struct reference *guess(struct objects *objects, struct object *object,
                               const struct event *event)
{
    uint64_t holder = event->argument[1];
    struct reference *reference = guess_anonymous(objects, object, event->scope);
    if (object->origin == ORIGIN_INHERITED)
        return holder ? NULL : reference;
    if (*reference_list(object, PAIRED_BY_HOLDER) && (holder || !reference))
        object->guessed = MAX(object->guessed, GUESSED_AMONG_ADDRESSES);
    if (!reference) {
        reference = guess_named(object, event->stack);
        reference->site->guessed++;
        if (!holder || !reference->holder || reference->holder->is_object)
            object->guessed = GUESSED_AMONG_ALL;
    }
    return reference;
}

static void report_over_release(struct objects *objects, struct object *object,
                                const struct event *event)
{
    uint64_t holder = event->argument[1];
    stack_id earlier = object->emptied_stack, taken = 0;
    bool is_repeat = holder && calls_find(object, CALL_RELEASE, holder, &earlier);
    bool is_stray_guilty = object->stray_earlier_stack || (object->strays == 1 && !object->tally);
    if (!is_repeat && object->strays == 1 && calls_find(object, CALL_TAKE, holder, &taken))
        is_stray_guilty = true;
    if (!is_repeat && object->strays && is_stray_guilty) {
        object_misused(objects, "released-by-stranger", object, object->stray_stack,
                       object->stray_earlier_stack, 0);
    } else if (is_repeat || !object->tally) {
        calls_find(object, CALL_TAKE, holder, &taken);
        object_misused(objects, "released-again", object, event->stack, earlier, taken);
    } else {
        tally_release(object, event->stack);
        tally_close(objects, object);
        object_misused(objects, "released-unbalanced", object, event->stack, earlier, 0);
    }
    if (!object->ended || object->users)
        calls_add(objects, object, CALL_RELEASE, event->stack, holder);
}

static void release_nothing(struct objects *objects, const struct event *event)
{
    struct object *object = named_find(&objects->live, event->argument[0]);
    if (!object || object->origin == ORIGIN_NAMED)
        object = named_find(&objects->recent, event->argument[0]);
    if (objects->process->forked && (!object || object->origin == ORIGIN_INHERITED)) {
        if (!event->argument[1])
            object_referenced(objects, event)->credit++;
    } else if (object) {
        report_over_release(objects, object, event);
    } else {
        object_misused(objects, "released-unknown", NULL, event->stack, 0, 0);
    }
}

static struct reference *take_by(const struct objects *objects, uint64_t object, uint64_t holder)
{
    return holder ? named_find(&objects->pairs, pair_key(object, PAIRED_BY_HOLDER, holder)) : NULL;
}

void reference_release(struct objects *objects, const struct event *event)
{
    uint64_t name = event->argument[0], holder = event->argument[1];
    struct reference *reference = take_by(objects, name, holder);
    if (reference) {
        reference_end(objects, choose_take(reference, event->stack), event->stack, holder);
        return;
    }
    struct object *object = object_with_references(objects, name);
    reference = object ? guess(objects, object, event) : NULL;
    if (!reference) {
        release_nothing(objects, event);
        return;
    }
    if (reference->pairing != PAIRED_BY_NOTHING) {
        tally_take(object, reference->site->stack);
        if (holder)
            remember_stray(object, event->stack, holder);
    }
    tally_release(object, event->stack);
    reference_end(objects, reference, event->stack, holder);
}

void reference_hand_over(struct objects *objects, struct reference *reference, uint64_t to,
                         stack_id stack)
{
    struct reference model = *reference;
    model.holder = holder_find(objects, to);
    if (model.pairing == PAIRED_BY_HOLDER)
        model.pair = pair_key(model.object->name, PAIRED_BY_HOLDER, to);
    reference->site->late += reference->holder && reference->holder->died;
    model.held_epoch = objects->process->epoch;
    if (reference->held_epoch != model.held_epoch)
        object_past_add_reference(objects, reference);
    object_use(model.parent);
    ledger_enter(objects, &model);
    ledger_strike(objects, reference);
    calls_add(objects, model.object, CALL_MOVE, stack, to);
}

/* It gains or loses its holder, and so changes sites. */
static void convert(struct objects *objects, struct reference *reference, const struct event *event)
{
    struct object *object = reference->object;
    stack_id taken = reference->site->stack;
    if (reference->pairing == PAIRED_BY_NOTHING &&
        !((calls_ends_with_take(object, &taken) || tally_only_take(object, &taken)) &&
          tally_strike(object, taken))) {
        taken = event->stack;
        tally_release(object, taken);
    }
    struct scope scope = {reference->parent ? reference->parent->name : 0, reference->site->tag,
                          reference->site->kept};
    leave(objects, reference);
    struct reference model = model_for(objects, object, event->argument[2]);
    enter(objects, &model, taken, &scope);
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
        struct object *object = object_with_references(objects, name);
        reference = object ? guess(objects, object, event) : NULL;
    }
    if (!reference) {
        if (!objects->process->forked)
            object_misused(objects, "moved-nothing", NULL, event->stack, 0, 0);
    } else if (reference->pairing != PAIRED_BY_NOTHING && to) {
        reference_hand_over(objects, reference, to, event->stack);
    } else if (reference->pairing != PAIRED_BY_NOTHING || to) {
        convert(objects, reference, event);
    }
}
