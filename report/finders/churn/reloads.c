/* Measures the gap before each reload, and looks for a change of scene in it. */
#include "finders/churn/reloads.h"

#include "core/numbers.h"

/* Unloads with no load between them. */
struct wave {
    unsigned unloads_before; /* in the whole run, before this shift */
    unsigned first, size;
    bool leaves_nothing;
};

static struct wave *find_waves(const struct history *history)
{
    unsigned length = history->timeline->len, unloads = 0;
    struct wave *waves = g_new0(struct wave, length + 1);
    for (unsigned first = 0, end; first < length; first = end) {
        waves[first].unloads_before = unloads;
        for (end = first; end < length && history_shift(history, end)->is_unload; end++)
            continue;
        unsigned size = end - first;
        bool leaves_nothing = 2 * (unloads + size) == end;
        for (unsigned i = first; i < end; i++)
            waves[i] = (struct wave){unloads++, first, size, leaves_nothing};
        end += size == 0;
    }
    return waves;
}

int64_t reload_gap(const struct stay *stay)
{
    const struct stay *before = stay->previous;
    if (!before || before->unloaded.ns > stay->loaded.ns || before->ready_ns == NEVER)
        return NEVER;
    return MAX(stay->loaded.frame - before->unloaded.frame, 0);
}

bool reload_is_quick(const struct history *history, const struct stay *stay)
{
    return history->frames->count &&
           (double)reload_gap(stay) <=
               context_threshold(history->context, THRESHOLD_CHURN_MAX_GAP_FRAMES);
}

/* A cache that thrashes also unloads several at once, but does so all the time. */
static bool left_with_a_scene(const struct history *history, const struct wave *waves,
                              const struct stay *stay)
{
    const struct context *context = history->context;
    const struct wave *wave = &waves[stay->departure];
    unsigned meanwhile = waves[wave->first].unloads_before - waves[stay->arrival].unloads_before;
    double frames = (double)(stay->unloaded.frame - stay->loaded.frame);
    if (frames < context_threshold(context, THRESHOLD_CHURN_MIN_VISIT_FRAMES) ||
        meanwhile > wave->size)
        return false;
    return wave->size >= context_threshold(context, THRESHOLD_CHURN_MIN_SCENE_ASSETS) ||
           (wave->leaves_nothing &&
            frames > context_threshold(context, THRESHOLD_CHURN_MAX_GAP_FRAMES));
}

static bool is_new_visit(const struct history *history, const struct wave *waves,
                         const struct stay *stay)
{
    const struct stay *before = stay->previous;
    bool is_loading = frame_phase(history->frames, stay->loaded.frame) == PHASE_LOADING;
    return stay->loaded.epoch != before->loaded.epoch ||
           (is_loading && stay->loaded.frame != before->loaded.frame) ||
           left_with_a_scene(history, waves, before);
}

/* Past the limit on stays there is only a histogram of gaps, by powers of two. */
static int64_t quick_in_histogram(const struct history *history, const struct asset *asset)
{
    double longest = context_threshold(history->context, THRESHOLD_CHURN_MAX_GAP_FRAMES);
    const char *text = asset->gaps;
    int64_t quick = 0, count;
    for (int64_t least = 0; (double)least <= longest && number_next(&text, &count);
         least = least ? 2 * least : 1)
        quick += count;
    return MAX(quick - asset->failures, 0);
}

static struct reloading judge(const struct history *history, const struct wave *waves,
                              const struct asset *asset)
{
    struct reloading found = {.asset = asset, .shortest_gap = NEVER};
    for (const struct stay *stay = asset->first; stay; stay = stay->next) {
        if (!reload_is_quick(history, stay))
            continue;
        found.quick_seen++;
        found.needless += !is_new_visit(history, waves, stay);
        found.shortest_gap = MIN(found.shortest_gap, reload_gap(stay));
        found.longest_gap = MAX(found.longest_gap, reload_gap(stay));
        found.wasted_bytes += stay->bytes;
        for (enum load_state state = STATE_READING; state_is_loading(state); state++)
            found.wasted_ns += stay->ns_in_state[state];
    }
    found.quick = found.quick_seen;
    if (asset->stays < asset->loads && found.quick_seen) {
        found.quick = MAX(found.quick, quick_in_histogram(history, asset));
        found.wasted_bytes = found.wasted_bytes / found.quick_seen * found.quick;
        found.wasted_ns = found.wasted_ns / found.quick_seen * found.quick;
    }
    double least = context_threshold(history->context, THRESHOLD_CHURN_MIN_RELOADS);
    found.is_churn =
        (double)found.needless >= MAX(least, 1) && !asset_has_instances(history, asset);
    return found;
}

static int worst_first(const void *left, const void *right)
{
    const struct reloading *a = left, *b = right;
    return ORDER(b->is_churn, a->is_churn)              ?: ORDER(b->wasted_bytes, a->wasted_bytes)
           ?: ORDER(b->asset->reloads, a->asset->reloads);
}

GArray *reloads_judge(const struct history *history)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(struct reloading));
    g_autofree struct wave *waves = find_waves(history);
    EACH (const struct asset, asset, history->assets) {
        if (!asset->reloads)
            continue;
        struct reloading found = judge(history, waves, asset);
        g_array_append_val(all, found);
    }
    g_array_sort(all, worst_first);
    return all;
}
