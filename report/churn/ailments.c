/* Examines each stay of a history. */
#include "churn/ailments.h"

#include "core/numbers.h"
#include "core/stack_lines.h"

struct clinic {
    const struct history *history;
    GHashTable *longest_idle;    /* type to the stay that idled longest and then did get unloaded */
    struct diagnosis *diagnoses; /* for each stay */
};

static struct diagnosis *diagnosis_of(const struct clinic *clinic, const struct stay *stay)
{
    return &clinic->diagnoses[stay - (const struct stay *)(void *)clinic->history->stays->data];
}

static void diagnose(const struct clinic *clinic, const struct stay *stay, enum ailment ailment,
                     const struct stay *other)
{
    if (!diagnosis_of(clinic, stay)->ailment)
        *diagnosis_of(clinic, stay) = (struct diagnosis){stay, ailment, other};
}

static const struct stay *next_need(const struct clinic *clinic, const char **needs)
{
    const struct stay *needed = NULL;
    for (int64_t object; !needed && number_next(needs, &object);)
        needed = history_stay(clinic->history, object);
    return needed;
}

static bool lasted_to_the_end(const struct history *history, const struct stay *stay)
{
    return stay->unloaded.frame >= history->frames->count;
}

static int64_t frames_since(const struct history *history, const struct stay *stay, int64_t frame)
{
    return MIN(stay->unloaded.frame, history->frames->count) - frame;
}

/* It was ended only to tidy up, after the last frame, and nobody used it. */
static bool ended_too_late(const struct history *history, const struct stay *stay)
{
    return stay->ready_ns != NEVER &&
           stay->ns_in_state[STATE_READING] + stay->ns_in_state[STATE_QUEUED] > 0 &&
           stay->filled.frame >= history->frames->count && stay->first_use_ns == NEVER &&
           !stay->is_ahead && !history->is_running;
}

/* Frames alone prove nothing about a load that is still under way: a test may run them flat out. */
static bool is_stuck(const struct history *history, const struct stay *stay)
{
    const struct context *context = history->context;
    bool is_pending = state_is_loading(stay->state) && stay->ready_ns == NEVER &&
                      !(stay->is_ahead && stay->state == STATE_QUEUED);
    if (!is_pending && !ended_too_late(history, stay))
        return false;
    int64_t ns = MIN(stay->unloaded.ns, history->end_ns) - stay->loaded.ns;
    return (double)ns >= context_threshold(context, THRESHOLD_HEALTH_MIN_STUCK_TIME) ||
           (!history->is_running && lasted_to_the_end(history, stay) &&
            (double)frames_since(history, stay, stay->loaded.frame) >=
                context_threshold(context, THRESHOLD_HEALTH_MIN_STUCK_FRAMES));
}

static void check_progress(const struct clinic *clinic, const struct stay *stay)
{
    const struct history *history = clinic->history;
    bool need_failed = false, need_is_stuck = false;
    const char *needs = stay->needs;
    for (const struct stay *needed; (needed = next_need(clinic, &needs));) {
        need_failed |= needed->failure != NULL;
        need_is_stuck |= is_stuck(history, needed);
        if (stay->ready_ns < needed->ready_ns)
            diagnose(clinic, stay, AILMENT_EARLY, needed);
    }
    if (stay->failure && !need_failed)
        diagnose(clinic, stay, AILMENT_FAILED, NULL);
    if (is_stuck(history, stay) && !need_is_stuck)
        diagnose(clinic, stay, AILMENT_STUCK, NULL);

    /* What a load requests for itself is a dependency too. */
    const struct stay *parent = history_stay(history, stay->parent);
    if (parent && !stay->prefetched && !stay->failure && stay->loaded.ns < parent->ready_ns &&
        parent->ready_ns < MIN(stay->ready_ns, stay->unloaded.ns))
        diagnose(clinic, parent, AILMENT_EARLY, stay);
}

static bool is_called_from(const struct viz_stack *inner, const struct viz_stack *outer)
{
    return outer->count && inner->count > outer->count &&
           stack_is_within(inner, outer, outer->frames[0]) && stack_has(inner, outer->frames[0]);
}

/* The moments from `first` to `end` make up one frame. */
static void check_teardown(const struct clinic *clinic, unsigned first, unsigned end)
{
    const struct history *history = clinic->history;
    struct context *context = history->context;
    unsigned old_unloads = 0, first_old = end, last_old = first;
    for (unsigned i = first; i < end; i++) {
        const struct moment *moment = history_moment(history, i);
        if (moment->is_unload && moment->stay->arrival < first) {
            old_unloads++;
            first_old = MIN(first_old, i);
            last_old = i;
        }
    }
    if (old_unloads < context_threshold(context, THRESHOLD_HEALTH_MIN_TEARDOWN_UNLOADS) ||
        !old_unloads ||
        2 * history_moment(history, last_old)->bytes >
            history_moment(history, first_old - 1)->bytes)
        return;
    /* The new scene of a switch outlives it; what a destructor asks for does not. */
    int64_t tick = history_tick(history, moment_instant(history_moment(history, first)));
    bool is_last = end == history->timeline->len && tick >= history->frames->count;
    for (unsigned i = first_old; i < last_old; i++) {
        const struct moment *moment = history_moment(history, i);
        const struct stay *stay = moment->stay;
        if (!moment->is_unload && history_tick(history, &stay->loaded) == tick &&
            (stay->departure < end || (is_last && !history->is_running)))
            diagnose(clinic, stay, AILMENT_IN_TEARDOWN, NULL);
    }
}

static void check_teardowns(const struct clinic *clinic)
{
    const struct history *history = clinic->history;
    unsigned length = history->timeline->len;
    for (unsigned first = 0, end = 0; first < length && history->frames->count; first = end) {
        int64_t frame = moment_instant(history_moment(history, first))->frame;
        while (end < length && moment_instant(history_moment(history, end))->frame == frame)
            end++;
        check_teardown(clinic, first, end);
    }
}

/* A table's unload function runs inside the call that unloads. */
static void check_unload_callbacks(const struct clinic *clinic)
{
    const struct history *history = clinic->history;
    unsigned next = 0;
    const struct stay *unloaded = NULL;
    EACH (const struct stay, stay, history->stays) {
        for (; next < history->timeline->len; next++) {
            const struct moment *moment = history_moment(history, next);
            if (moment_instant(moment)->ns >= stay->loaded.ns)
                break;
            unloaded = moment->is_unload ? moment->stay : unloaded;
        }
        if (unloaded && unloaded->unloaded.frame == stay->loaded.frame &&
            is_called_from(context_stack(history->context, stay->load_stack),
                           context_stack(history->context, unloaded->unload_stack)))
            diagnose(clinic, stay, AILMENT_IN_TEARDOWN, NULL);
    }
}

static int64_t idle_frames(const struct history *history, const struct stay *stay)
{
    int64_t since = stay->state == STATE_IDLE ? stay->state_frame : stay->released_frame;
    return since == NEVER ? 0 : frames_since(history, stay, since);
}

static void check_use(const struct clinic *clinic, const struct stay *stay)
{
    const struct history *history = clinic->history;
    if (stay->kept || stay->ready_ns == NEVER)
        return;
    if (stay->prefetched && stay->first_use_ns == NEVER &&
        (stay->unloaded.ns != NEVER || !history->is_running))
        diagnose(clinic, stay, AILMENT_UNUSED_PREFETCH, NULL);
    const struct stay *patient = g_hash_table_lookup(clinic->longest_idle, stay->asset->type);
    int64_t frames = idle_frames(history, stay);
    if (lasted_to_the_end(history, stay) &&
        (double)frames >=
            MAX(context_threshold(history->context, THRESHOLD_HEALTH_MIN_IDLE_FRAMES), 1) &&
        (!patient || frames > 2 * idle_frames(history, patient)))
        diagnose(clinic, stay, stay->state == STATE_IDLE ? AILMENT_IDLE : AILMENT_UNREFERENCED,
                 NULL);
}

static void admit(const struct clinic *clinic, struct stay *stay)
{
    const struct history *history = clinic->history;
    const struct stay *patient = g_hash_table_lookup(clinic->longest_idle, stay->asset->type);
    if (!lasted_to_the_end(history, stay) &&
        (!patient || idle_frames(history, stay) > idle_frames(history, patient)))
        g_hash_table_insert(clinic->longest_idle, (void *)stay->asset->type, stay);
}

GArray *ailments_diagnose(const struct history *history)
{
    g_autoptr(GHashTable) longest_idle = g_hash_table_new(NULL, NULL);
    g_autofree struct diagnosis *diagnoses = g_new0(struct diagnosis, history->stays->len + 1);
    struct clinic clinic = {history, longest_idle, diagnoses};
    EACH (struct stay, stay, history->stays)
        admit(&clinic, stay);
    EACH (const struct stay, stay, history->stays)
        check_progress(&clinic, stay);
    check_teardowns(&clinic);
    check_unload_callbacks(&clinic);
    EACH (const struct stay, stay, history->stays)
        check_use(&clinic, stay);

    GArray *found = g_array_new(FALSE, FALSE, sizeof(struct diagnosis));
    bool is_queue_blocked = false;
    for (unsigned i = 0; i < history->stays->len; i++) {
        bool is_stuck_one = diagnoses[i].ailment == AILMENT_STUCK;
        bool is_queued = is_stuck_one && diagnoses[i].stay->state == STATE_QUEUED;
        if (diagnoses[i].ailment && !(is_queued && is_queue_blocked))
            g_array_append_val(found, diagnoses[i]);
        is_queue_blocked |= is_stuck_one && !is_queued;
    }
    return found;
}
