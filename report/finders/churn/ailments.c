/* Examines each stay of a history for its progress, its timing and its use. */
#include "finders/churn/ailments.h"

#include "core/numbers.h"
#include "core/stack_lines.h"

struct exam {
    const struct history *history;
    GHashTable *longest_idle;    /* type to the stay that idled longest and then did get unloaded */
    struct diagnosis *diagnoses; /* for each stay */
};

static struct diagnosis *diagnosis_of(const struct exam *exam, const struct stay *stay)
{
    return &exam->diagnoses[stay - (const struct stay *)(void *)exam->history->stays->data];
}

static void diagnose(const struct exam *exam, const struct stay *stay, enum ailment ailment,
                     const struct stay *other)
{
    if (!diagnosis_of(exam, stay)->ailment)
        *diagnosis_of(exam, stay) = (struct diagnosis){stay, ailment, other};
}

static const struct stay *next_need(const struct exam *exam, const char **needs)
{
    const struct stay *needed = NULL;
    for (int64_t object; !needed && number_next(needs, &object);)
        needed = history_stay(exam->history, object);
    return needed;
}

static bool lasted_to_the_end(const struct history *history, const struct stay *stay)
{
    return stay->unloaded.frame >= history->frames->count;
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
    int64_t ns = stay_loading_ns(history, stay);
    return (double)ns >= context_threshold(context, THRESHOLD_HEALTH_MIN_STUCK_TIME) ||
           (!history->is_running && lasted_to_the_end(history, stay) &&
            (double)stay_frames_since(history, stay, stay->loaded.frame) >=
                context_threshold(context, THRESHOLD_HEALTH_MIN_STUCK_FRAMES));
}

static void check_progress(const struct exam *exam, const struct stay *stay)
{
    const struct history *history = exam->history;
    bool need_failed = false, need_is_stuck = false;
    const char *needs = stay->needs;
    for (const struct stay *needed; (needed = next_need(exam, &needs));) {
        need_failed |= needed->failure != NULL;
        need_is_stuck |= is_stuck(history, needed);
        if (stay->ready_ns < needed->ready_ns)
            diagnose(exam, stay, AILMENT_EARLY, needed);
    }
    if (stay->failure && !need_failed)
        diagnose(exam, stay, AILMENT_FAILED, NULL);
    if (is_stuck(history, stay) && !need_is_stuck)
        diagnose(exam, stay, AILMENT_STUCK, NULL);

    /* What a load requests for itself is a dependency too. */
    const struct stay *parent = history_stay(history, stay->parent);
    if (parent && !stay->prefetched && !stay->failure && stay->loaded.ns < parent->ready_ns &&
        parent->ready_ns < MIN(stay->ready_ns, stay->unloaded.ns))
        diagnose(exam, parent, AILMENT_EARLY, stay);
}

static bool is_called_from(const struct viz_stack *inner, const struct viz_stack *outer)
{
    return outer->count && inner->count > outer->count &&
           stack_is_within(inner, outer, outer->frames[0]) && stack_has(inner, outer->frames[0]);
}

/* The shifts from `first` to `end` make up one frame. */
static void check_teardown(const struct exam *exam, unsigned first, unsigned end)
{
    const struct history *history = exam->history;
    struct context *context = history->context;
    unsigned old_unloads = 0, first_old = end, last_old = first;
    for (unsigned i = first; i < end; i++) {
        const struct shift *shift = history_shift(history, i);
        if (shift->is_unload && shift->stay->arrival < first) {
            old_unloads++;
            first_old = MIN(first_old, i);
            last_old = i;
        }
    }
    if (old_unloads < context_threshold(context, THRESHOLD_HEALTH_MIN_TEARDOWN_UNLOADS) ||
        !old_unloads ||
        2 * history_shift(history, last_old)->bytes > history_shift(history, first_old - 1)->bytes)
        return;
    /* The new scene of a switch outlives it; what a destructor asks for does not. */
    int64_t tick = history_tick(history, shift_instant(history_shift(history, first)));
    bool is_last = end == history->timeline->len && tick >= history->frames->count;
    for (unsigned i = first_old; i < last_old; i++) {
        const struct shift *shift = history_shift(history, i);
        const struct stay *stay = shift->stay;
        if (!shift->is_unload && history_tick(history, &stay->loaded) == tick &&
            (stay->departure < end || (is_last && !history->is_running)))
            diagnose(exam, stay, AILMENT_IN_TEARDOWN, NULL);
    }
}

static void check_teardowns(const struct exam *exam)
{
    const struct history *history = exam->history;
    unsigned length = history->timeline->len;
    for (unsigned first = 0, end = 0; first < length && history->frames->count; first = end) {
        int64_t frame = shift_instant(history_shift(history, first))->frame;
        while (end < length && shift_instant(history_shift(history, end))->frame == frame)
            end++;
        check_teardown(exam, first, end);
    }
}

/* A table's unload function runs inside the call that unloads. */
static void check_unload_callbacks(const struct exam *exam)
{
    const struct history *history = exam->history;
    unsigned next = 0;
    const struct stay *unloaded = NULL;
    EACH (const struct stay, stay, history->stays) {
        for (; next < history->timeline->len; next++) {
            const struct shift *shift = history_shift(history, next);
            if (shift_instant(shift)->ns >= stay->loaded.ns)
                break;
            unloaded = shift->is_unload ? shift->stay : unloaded;
        }
        if (unloaded && unloaded->unloaded.frame == stay->loaded.frame &&
            is_called_from(context_stack(history->context, stay->load_stack),
                           context_stack(history->context, unloaded->unload_stack)))
            diagnose(exam, stay, AILMENT_IN_TEARDOWN, NULL);
    }
}

static void check_use(const struct exam *exam, const struct stay *stay)
{
    const struct history *history = exam->history;
    if (stay->kept || stay->ready_ns == NEVER)
        return;
    if (stay->prefetched && stay->first_use_ns == NEVER &&
        (stay->unloaded.ns != NEVER || !history->is_running))
        diagnose(exam, stay, AILMENT_UNUSED_PREFETCH, NULL);
    const struct stay *longest = g_hash_table_lookup(exam->longest_idle, stay->asset->type);
    int64_t frames = stay_idle_frames(history, stay);
    if (lasted_to_the_end(history, stay) &&
        (double)frames >=
            MAX(context_threshold(history->context, THRESHOLD_HEALTH_MIN_IDLE_FRAMES), 1) &&
        (!longest || frames > 2 * stay_idle_frames(history, longest)))
        diagnose(exam, stay, stay->state == STATE_IDLE ? AILMENT_IDLE : AILMENT_UNREFERENCED, NULL);
}

static void note_idle_time(const struct exam *exam, struct stay *stay)
{
    const struct history *history = exam->history;
    const struct stay *longest = g_hash_table_lookup(exam->longest_idle, stay->asset->type);
    if (!lasted_to_the_end(history, stay) &&
        (!longest || stay_idle_frames(history, stay) > stay_idle_frames(history, longest)))
        g_hash_table_insert(exam->longest_idle, (void *)stay->asset->type, stay);
}

GArray *ailments_diagnose(const struct history *history)
{
    g_autoptr(GHashTable) longest_idle = g_hash_table_new(NULL, NULL);
    g_autofree struct diagnosis *diagnoses = g_new0(struct diagnosis, history->stays->len + 1);
    struct exam exam = {history, longest_idle, diagnoses};
    EACH (struct stay, stay, history->stays)
        note_idle_time(&exam, stay);
    EACH (const struct stay, stay, history->stays)
        check_progress(&exam, stay);
    check_teardowns(&exam);
    check_unload_callbacks(&exam);
    EACH (const struct stay, stay, history->stays)
        check_use(&exam, stay);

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
