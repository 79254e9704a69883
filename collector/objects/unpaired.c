/*
 * Guesses which reference a release means if it matches no take, and which release is to blame if
 * the count later falls short. In the examples, +a is a take by holder a, -a its release, and -. a
 * release that names no holder.
 *
 * An "unmatched" release names a holder that has no reference, and an "anonymous" one names none.
 * Either uses up another holder's reference, and that holder is then "displaced". This is no error
 * yet: in +a -b, memcpy may have moved the reference from a to b. But in +a -b -a nothing is left
 * for a, and the release to blame is -b, not the last.
 */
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

/* The newest without a holder, but a destructor gives back what was taken for its object. */
static struct reference *guess_anonymous(const struct objects *objects, struct object *object,
                                         const struct scope *scope)
{
    struct reference *newest = *reference_list(object, PAIRED_BY_NOTHING);
    if (!newest || !newest->of_object.next)
        return newest;
    uint64_t parents[] = {scope->parent, objects->dying};
    for (size_t i = 0; i < G_N_ELEMENTS(parents); i++) {
        struct reference *owned = ledger_find(objects, object->name, PAIRED_BY_NOTHING, parents[i]);
        if (owned && owned->object == object)
            return owned;
    }
    return newest;
}

/*
 * The reference that was most likely moved. The signs are compared in lexicographic order, and the
 * newest wins a tie.
 */
static struct reference *guess_named(const struct objects *objects, struct object *object,
                                     stack_id release)
{
    struct reference *best = NULL, *take = *reference_list(object, PAIRED_BY_HOLDER);
    int best_score = -1;
    for (int i = 0; i < MOST_CANDIDATES && take;
         i++, take = reference_after(objects, take->of_object)) {
        bool is_no_handle = take->pairing == PAIRED_BY_HOLDER; /* a handle is released by name */
        bool can_be_copied = take->holder && !take->holder->is_object;
        bool was_freed = take->holder && take->holder->died; /* as the source of a copy often is */
        bool usually_ends_here = take->site->end_stack == release;
        int score = is_no_handle << 3 | can_be_copied << 2 | was_freed << 1 | usually_ends_here;
        if (score > best_score) {
            best = take;
            best_score = score;
        }
    }
    return best;
}

static bool is_displaced(const struct object *object, uint64_t holder)
{
    return object->extra->displaced && object->extra->displaced == (uint32_t)holder;
}

void unpaired_remember(struct objects *objects, const struct reference *used, stack_id stack,
                       uint64_t holder)
{
    struct object *object = used->object;
    struct object_extra *extra = object_own_extra(objects, object);
    uint32_t displaced = used->holder ? (uint32_t)used->holder->name : 0;
    struct holder_past past = former_holder_recall(objects, object, holder);
    former_holder_displaced(objects, object, used->holder ? used->holder->name : 0);
    if (!holder) {
        /* With two such lines, either could be the extra one. */
        bool is_only_line =
            !extra->anonymous_stack || (extra->anonymous_stack == stack && extra->displaced);
        extra->displaced = is_only_line ? displaced : 0;
        extra->anonymous_stack = stack;
        return;
    }
    /* In +a +b -. -b, b was displaced and now displaces a. That is not its fault. */
    if (is_displaced(object, holder)) {
        extra->displaced = displaced;
        return;
    }
    if (past.was_displaced)
        return;
    object->unmatched_differ |= object->unmatched_count && extra->unmatched_stack != stack;
    /* Keeps the likeliest: a recent second release, then any second release, then the first. */
    if (!object->unmatched_count || (past.has_released && !extra->unmatched_earlier_stack) ||
        (past.is_recent && !object->is_unmatched_recent)) {
        object->is_unmatched_recent = past.is_recent;
        extra->unmatched_stack = stack;
        extra->unmatched_earlier_stack = past.release;
    }
    object->unmatched_count += object->unmatched_count < UINT8_MAX;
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
        reference = guess_named(objects, object, event->stack);
        reference->site->guessed++;
        if (!holder || !reference->holder || reference->holder->is_object)
            object->guessed = GUESSED_AMONG_ALL;
    }
    return reference;
}

void unpaired_inherit_evidence(struct objects *objects, struct object *object,
                               struct object *earlier)
{
    if (!earlier)
        return;
    if (earlier->unmatched_count || earlier->extra->anonymous_stack) {
        struct object_extra *extra = object_own_extra(objects, object);
        object->unmatched_count = earlier->unmatched_count;
        object->unmatched_differ = earlier->unmatched_differ;
        object->is_unmatched_recent = earlier->is_unmatched_recent;
        extra->unmatched_stack = earlier->extra->unmatched_stack;
        extra->unmatched_earlier_stack = earlier->extra->unmatched_earlier_stack;
        extra->anonymous_stack = earlier->extra->anonymous_stack;
        extra->displaced = earlier->extra->displaced;
    }
    if (earlier->tally && !earlier->references) {
        g_free(object->tally);
        object->tally = g_steal_pointer(&earlier->tally);
    }
    calls_inherit(object, earlier);
}

/*
 * In +a +b -b -b -a, the second -b is guilty. But a reference that was moved into b's used slot
 * looks the same. So unless the two -b came close together, it is blamed only if no other line is
 * suspect and the holder that now finds nothing left did have a reference.
 */
static bool is_unmatched_guilty(const struct object *object, bool had_reference)
{
    if (object->is_unmatched_recent)
        return true;
    return had_reference && !object->unmatched_differ && !object->extra->anonymous_stack &&
           (object->unmatched_count == 1 || object->extra->unmatched_earlier_stack);
}

/*
 * Blames, in this order: this release, if it repeats its holder's last; an earlier one that
 * displaced a holder; or none yet, which leaves it to the report to infer the line from the tally.
 */
static void report_over_release(struct objects *objects, struct object *object,
                                const struct event *event)
{
    uint64_t holder = event->argument[1];
    struct holder_past past = former_holder_recall(objects, object, holder);
    bool has_suspects = object->unmatched_count || object->extra->anonymous_stack;
    bool is_repeat = past.is_recent || (past.has_released && !has_suspects);
    stack_id earlier = is_repeat ? past.release : object->emptied_stack, taken = 0;
    bool had_reference = calls_find(object, CALL_TAKE, holder, &taken) || past.was_displaced;
    bool is_anonymous_guilty =
        is_displaced(object, holder) || (past.was_displaced && object->extra->displaced);
    if (!is_repeat && !object->unmatched_count && is_anonymous_guilty) {
        object_misused(objects, MISUSE_RELEASED_BY_STRANGER, object, object->extra->anonymous_stack,
                       0, 0);
    } else if (!is_repeat && object->unmatched_count &&
               is_unmatched_guilty(object, had_reference)) {
        object_misused(objects, MISUSE_RELEASED_BY_STRANGER, object, object->extra->unmatched_stack,
                       object->extra->unmatched_earlier_stack, 0);
    } else if (is_repeat || !object->tally) {
        object_misused(objects, MISUSE_RELEASED_AGAIN, object, event->stack, earlier, taken);
    } else {
        tally_release(object, event->stack);
        tally_close(objects, object);
        object_misused(objects, MISUSE_RELEASED_UNBALANCED, object, event->stack, earlier, 0);
    }
    if (object->was_used_late)
        object_misused(objects, MISUSE_DESTROYED_EARLY, object, 0, object->extra->ended_stack, 0);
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
            object_own_extra(objects, object_referenced(objects, event))->credit++;
    } else if (object) {
        report_over_release(objects, object, event);
    } else if (!object_misused_late(objects, MISUSE_RELEASED_AGAIN, event)) {
        object_misused(objects, MISUSE_RELEASED_UNKNOWN, NULL, event->stack, 0, 0);
    }
}
