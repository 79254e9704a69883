/* Judges each reference that no live object holds, then the cycles among what is unexplained. */
#include "analyses/holdings/roots.h"

#include "analyses/holdings/reach.h"
#include "analyses/holdings/roots.sql.h"
#include "analyses/probe_evidence.h"

struct judge {
    const struct holdings *holdings;
    GArray *roots;
    bool *is_kept, *is_explained;
    GHashTable *stale_takes;
    GArray *pending;
    bool may_miss_keepers; /* objects are sampled, and some are kept on purpose */
};

/* How much of what is left at the end should have been given back. */
enum teardown { TEARDOWN_DONE, TEARDOWN_SKIPPED, TEARDOWN_CUT_SHORT, TEARDOWN_TO_COME };

static bool was_judged_by_probe(const struct holdings *holdings, uint32_t object)
{
    struct source *source = object_source(holdings, object);
    if (!source->knows_probe)
        source->is_probed = probes_found_holders(holdings->context, source->process, source->type);
    source->knows_probe = true;
    return source->is_probed;
}

static enum teardown teardown_of(const struct holdings *holdings, uint32_t object)
{
    const struct context *context = holdings->context;
    const struct process_info *process =
        context_process(context, object_source(holdings, object)->process);
    if (process->exited || process->has_heir)
        return context->no_teardown ? TEARDOWN_SKIPPED : TEARDOWN_DONE;
    if (process->ending == ENDING_RUNNING)
        return TEARDOWN_TO_COME;
    /* Then the probe has called all objects kept, except those that are lost. */
    if (was_judged_by_probe(holdings, object))
        return TEARDOWN_DONE;
    return context->no_teardown ? TEARDOWN_SKIPPED : TEARDOWN_CUT_SHORT;
}

static bool is_meant_to_stay(const struct holdings *holdings, const struct tracked *object)
{
    bool is_meant =
        object->kept || object->state == STATE_IDLE || object->origin == ORIGIN_INHERITED;
    for (uint32_t i = object->first_hold; i < object->end_hold && !is_meant; i++)
        is_meant = source_at(holdings, hold_at(holdings, i)->source)->kept;
    return is_meant && object->is_alive;
}

/* Without a teardown, the release may have been still to come, or the holder only copied. */
static enum viz_severity dead_owner_severity(const struct holdings *holdings,
                                             const struct hold *hold, enum teardown teardown)
{
    const struct source *source = source_at(holdings, hold->source);
    bool is_prompt = !source->late && !source->guessed;
    bool is_sure = teardown == TEARDOWN_DONE || (teardown == TEARDOWN_SKIPPED && is_prompt) ||
                   (teardown == TEARDOWN_CUT_SHORT && is_prompt && hold->holder != NO_INDEX);
    return is_sure                                     ? VIZ_SEVERITY_ERROR
           : is_prompt || teardown != TEARDOWN_TO_COME ? VIZ_SEVERITY_WARNING
                                                       : VIZ_SEVERITY_NOTE;
}

/* The like references of one object follow each other, except that each epoch has its own. */
static int64_t count_like(const struct holdings *holdings, const struct hold *hold)
{
    enum { MOST_COMPARED = 256 };
    const struct tracked *object = object_at(holdings, hold->object);
    if (object->end_hold - object->first_hold > MOST_COMPARED && hold->holder != NO_INDEX)
        return hold->count;
    if (object->end_hold - object->first_hold > MOST_COMPARED * MOST_COMPARED)
        return hold->count;
    int64_t count = 0;
    for (uint32_t i = object->first_hold; i < object->end_hold && count < MOST_COMPARED; i++) {
        const struct hold *other = hold_at(holdings, i);
        if (other->source == hold->source && other->holder == hold->holder && !other->is_dead)
            count += other->count;
    }
    return count;
}

static bool is_hoarded(const struct holdings *holdings, const struct hold *hold)
{
    double least = context_threshold(holdings->context, THRESHOLD_UNRELEASED_MIN_PILE);
    bool is_named = !hold->is_presumed && (hold->with == PAIRED_BY_HOLDER || has_live_holder(hold));
    return is_named && hold->count >= least * hold->holders;
}

/* One holder took again and again, or one line's references were still rising near the end. */
static bool piles_up(const struct holdings *holdings, const struct hold *hold)
{
    const struct tracked *object = object_at(holdings, hold->object);
    double least = context_threshold(holdings->context, THRESHOLD_UNRELEASED_MIN_PILE);
    if ((double)object->references < least)
        return false;
    if (is_hoarded(holdings, hold))
        return true;
    /* A presumed owner stands for all of its type, which may be as many as the references. */
    if (hold->is_presumed && source_at(holdings, hold->source)->kind != SOURCE_OBJECTS &&
        !object_at(holdings, hold->holder)->kept)
        return false;
    return object->is_rising && object->rises >= least &&
           (double)count_like(holdings, hold) >= least;
}

/* A probe calls an object kept only after it has found pointers to match its references. */
static bool is_cleared_by_probe(const struct judge *judge, const struct hold *hold)
{
    return judge->is_kept[hold->object] && was_judged_by_probe(judge->holdings, hold->object);
}

/* A take on a destroyed object is a stale-use, and so are those that follow it. */
static bool is_stale(const struct judge *judge, const struct hold *hold)
{
    const struct holdings *holdings = judge->holdings;
    bool is_uncreated = object_at(holdings, hold->object)->origin == ORIGIN_REFERENCED;
    uint32_t stack = is_uncreated ? object_source(holdings, hold->object)->stack
                                  : source_at(holdings, hold->source)->stack;
    return g_hash_table_contains(judge->stale_takes, GUINT_TO_POINTER(stack));
}

static void judge_hold(struct judge *judge, uint32_t index, enum teardown teardown)
{
    const struct holdings *holdings = judge->holdings;
    const struct hold *hold = hold_at(holdings, index);
    const struct source *source = source_at(holdings, hold->source);
    struct root root = {KIND_UNRELEASED, VIZ_SEVERITY_ERROR, hold->source, hold->object,
                        .hold = index};
    bool may_stay = teardown == TEARDOWN_SKIPPED ||
                    (has_live_holder(hold) ? judge->is_kept[hold->holder]
                                           : object_at(holdings, hold->object)->kept);
    if (hold->is_dead) {
        root.kind = KIND_DEAD_OWNER;
        root.severity = dead_owner_severity(holdings, hold, teardown);
    } else if (teardown == TEARDOWN_CUT_SHORT && hold->with == PAIRED_BY_HOLDER &&
               is_hoarded(holdings, hold)) {
        /* The holder may have counted them, to give them all back. */
        root.piles_up = true;
        root.severity = VIZ_SEVERITY_WARNING;
    } else if (teardown > TEARDOWN_SKIPPED || (!may_stay && has_live_holder(hold))) {
        return;
    } else if (may_stay) {
        root.piles_up = piles_up(holdings, hold);
        if (!root.piles_up || is_cleared_by_probe(judge, hold))
            return;
    } else if (judge->may_miss_keepers && hold->with == PAIRED_BY_HOLDER) {
        /* Its holder may be a kept object that was left out. */
        root.severity = VIZ_SEVERITY_WARNING;
    }
    if (!source->kept && root.severity != VIZ_SEVERITY_NOTE && !is_stale(judge, hold))
        g_array_append_val(judge->roots, root);
}

static void judge_object(struct judge *judge, uint32_t index)
{
    const struct holdings *holdings = judge->holdings;
    const struct tracked *object = object_at(holdings, index);
    enum teardown teardown = teardown_of(holdings, index);
    bool is_held = false, is_held_from_outside = false;
    for (uint32_t i = object->first_hold; i < object->end_hold; i++) {
        const struct hold *hold = hold_at(holdings, i);
        is_held |= has_live_holder(hold);
        is_held_from_outside |= !has_live_holder(hold);
        if (hold->count)
            judge_hold(judge, i, teardown);
    }
    if (!is_held && !object->references && object->is_alive && object->origin == ORIGIN_CREATED &&
        !judge->is_kept[index] && teardown == TEARDOWN_DONE) {
        struct root root = {KIND_UNRELEASED, VIZ_SEVERITY_ERROR, object->source, index,
                            .hold = NO_INDEX};
        g_array_append_val(judge->roots, root);
    }
    if (!is_held || is_held_from_outside)
        reach_mark(holdings, index, judge->is_explained, judge->pending);
}

/* The latest take on the cycle is the one that closed it. */
static void judge_cycle(const GArray *members, void *data)
{
    struct judge *judge = data;
    const struct holdings *holdings = judge->holdings;
    struct root root = {KIND_REF_CYCLE, .source = NO_INDEX, .hold = NO_INDEX};
    int64_t latest = -1;
    bool was_let_go = false;
    for (unsigned i = 0; i < members->len; i++) {
        const struct tracked *object = object_at(holdings, g_array_index(members, uint32_t, i));
        was_let_go |= object->most_references > object->references;
        for (uint32_t k = object->first_hold; k < object->end_hold; k++) {
            const struct hold *hold = hold_at(holdings, k);
            int64_t order = !hold->count                            ? -1
                            : hold->source == object->newest_source ? object->newest_take + 1
                                                                    : 0;
            root.is_presumed |= hold->is_presumed;
            root.source = order > latest || root.source == NO_INDEX ? hold->source : root.source;
            latest = MAX(latest, order);
        }
    }
    /* Before a teardown, a plain pointer may still own a cycle that never had another holder. */
    enum teardown teardown = teardown_of(holdings, g_array_index(members, uint32_t, 0));
    if (teardown != TEARDOWN_DONE && (!was_let_go || root.is_presumed))
        return;
    root.severity = teardown <= TEARDOWN_SKIPPED ? VIZ_SEVERITY_ERROR : VIZ_SEVERITY_WARNING;
    for (unsigned i = 0; i < members->len; i++) {
        root.object = g_array_index(members, uint32_t, i);
        g_array_append_val(judge->roots, root);
    }
}

GArray *roots_find(const struct holdings *holdings, bool *is_kept)
{
    uint32_t count = holdings->objects->len;
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GHashTable) stale_takes = g_hash_table_new(NULL, NULL);
    EACH_ROW (row, sql_stale_takes(holdings->context->record))
        g_hash_table_add(stale_takes, GUINT_TO_POINTER(row->stack));
    struct judge judge = {holdings, g_array_new(FALSE, FALSE, sizeof(struct root)), is_kept,
                          .stale_takes = stale_takes, .pending = pending};
    for (uint32_t i = 0; i < count; i++) {
        if (!is_meant_to_stay(holdings, object_at(holdings, i)))
            continue;
        reach_mark(holdings, i, is_kept, pending);
        judge.may_miss_keepers = holdings->context->object_sample < 1;
    }
    judge.is_explained = g_memdup2(is_kept, count);
    for (uint32_t i = 0; i < count; i++)
        judge_object(&judge, i);
    reach_cycles(holdings, judge.is_explained, judge_cycle, &judge);
    g_free(judge.is_explained);
    return judge.roots;
}
