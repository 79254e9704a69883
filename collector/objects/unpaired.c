/* Guesses which reference a call means, and which call is to blame if there is none. */
#include "objects/unpaired.h"

#include "objects/calls.h"
#include "objects/former_holders.h"
#include "objects/ledger.h"
#include "objects/lifetimes.h"
#include "objects/sites.h"
#include "objects/tally.h"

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

static bool is_victim(const struct object *object, uint64_t holder)
{
    return object->victim && object->victim == (uint32_t)holder;
}

void unpaired_remember_stray(struct objects *objects, const struct reference *used, stack_id stack,
                             uint64_t holder)
{
    struct object *object = used->object;
    uint32_t loser = used->holder ? (uint32_t)used->holder->name : 0;
    struct holder_past past = former_holder_recall(objects, object, holder);
    former_holder_robbed(objects, object, used->holder ? used->holder->name : 0);
    if (!holder) {
        bool is_only_thief =
            !object->thief_stack || (object->thief_stack == stack && object->victim);
        object->victim = is_only_thief ? loser : 0;
        object->thief_stack = stack;
        return;
    }
    if (is_victim(object, holder)) {
        object->victim = loser;
        return;
    }
    if (past.was_robbed)
        return;
    object->strays_differ |= object->strays && object->stray_stack != stack;
    if (!object->strays || (past.has_released && !object->stray_earlier_stack) ||
        (past.is_recent && !object->is_stray_recent)) {
        object->is_stray_recent = past.is_recent;
        object->stray_stack = stack;
        object->stray_earlier_stack = past.release;
    }
    object->strays += object->strays < UINT8_MAX;
}

struct reference *unpaired_guess(struct objects *objects, const struct event *event)
{
    struct object *object = object_with_references(objects, event->argument[0]);
    if (!object)
        return NULL;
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

void unpaired_inherit_evidence(struct object *object, struct object *earlier)
{
    if (!earlier)
        return;
    if (earlier->strays || earlier->thief_stack) {
        object->strays = earlier->strays;
        object->strays_differ = earlier->strays_differ;
        object->is_stray_recent = earlier->is_stray_recent;
        object->stray_stack = earlier->stray_stack;
        object->stray_earlier_stack = earlier->stray_earlier_stack;
        object->thief_stack = earlier->thief_stack;
        object->victim = earlier->victim;
    }
    if (earlier->tally && !earlier->references) {
        g_free(object->tally);
        object->tally = g_steal_pointer(&earlier->tally);
    }
    calls_inherit(object, earlier);
}

/*
 * A reference that was moved into a used slot looks like a second release by that slot. So unless
 * the two came close together, a stray must be the only suspect, and a true holder must have lost.
 */
static bool is_stray_guilty(const struct object *object, bool had_reference)
{
    if (object->is_stray_recent || (object->strays == 1 && !object->tally))
        return true;
    return had_reference && !object->strays_differ && !object->thief_stack &&
           (object->strays == 1 || object->stray_earlier_stack);
}

static void report_over_release(struct objects *objects, struct object *object,
                                const struct event *event)
{
    uint64_t holder = event->argument[1];
    struct holder_past past = former_holder_recall(objects, object, holder);
    bool has_suspects = object->strays || object->thief_stack;
    bool is_repeat = past.is_recent || (past.has_released && !has_suspects);
    stack_id earlier = is_repeat ? past.release : object->emptied_stack, taken = 0;
    bool had_reference = calls_find(object, CALL_TAKE, holder, &taken) || past.was_robbed;
    bool is_thief_guilty = is_victim(object, holder) || (past.was_robbed && object->victim);
    if (!is_repeat && !object->strays && is_thief_guilty) {
        object_misused(objects, MISUSE_RELEASED_BY_STRANGER, object, object->thief_stack, 0, 0);
    } else if (!is_repeat && object->strays && is_stray_guilty(object, had_reference)) {
        object_misused(objects, MISUSE_RELEASED_BY_STRANGER, object, object->stray_stack,
                       object->stray_earlier_stack, 0);
    } else if (is_repeat || !object->tally) {
        object_misused(objects, MISUSE_RELEASED_AGAIN, object, event->stack, earlier, taken);
    } else {
        tally_release(object, event->stack);
        tally_close(objects, object);
        object_misused(objects, MISUSE_RELEASED_UNBALANCED, object, event->stack, earlier, 0);
    }
    if (object->was_used_late)
        object_misused(objects, MISUSE_DESTROYED_EARLY, object, 0, object->ended_stack, 0);
    former_holder_released(objects, object, holder, event->stack);
    if (!object->ended || object->users)
        calls_add(objects, object, CALL_RELEASE, event->stack, holder);
}

void unpaired_release_nothing(struct objects *objects, const struct event *event)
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
        object_misused(objects, MISUSE_RELEASED_UNKNOWN, NULL, event->stack, 0, 0);
    }
}
