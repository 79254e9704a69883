/* scene-overlap: the peak of assets comes while an old scene has yet to make room for a new one. */
#include "analyses/waste/waste.h"
#include "finders/list.h"

struct scene {
    int64_t count, bytes;
};

struct overlap {
    struct scene old, new;
    unsigned end;        /* the first shift after the old scene has gone */
    int64_t old_arrived; /* the tick by which most of the old scene had come */
    GArray *loads;       /* struct share, of the new scene */
    GArray *unloads;     /* of the old one */
};

static int64_t tick_at(const struct history *history, unsigned shift)
{
    return history_tick(history, shift_instant(history_shift(history, shift)));
}

static double least_scene(const struct history *history)
{
    return (double)history_peak_bytes(history) *
           context_threshold(history->context, THRESHOLD_OVERLAP_MIN_SHARE);
}

static int64_t longest_switch(const struct history *history)
{
    return history->frames->count
               ? (int64_t)context_threshold(history->context, THRESHOLD_OVERLAP_MAX_FRAMES)
               : 0;
}

/* Goes on until a scene's worth has left, and then for as long as each frame unloads more. */
static unsigned end_of_fall(const struct history *history)
{
    int64_t peak_tick = tick_at(history, history->peak), latest = peak_tick, gone = 0;
    unsigned end = history->peak + 1;
    for (unsigned i = end; i < history->timeline->len; i++) {
        const struct shift *shift = history_shift(history, i);
        int64_t tick = tick_at(history, i);
        bool is_enough = (double)gone >= least_scene(history);
        if (tick - peak_tick > longest_switch(history) || (is_enough && tick > latest + 1) ||
            (history->frames->count && tick >= history->frames->count))
            break;
        if (shift->is_unload && stay_is_in_peak(history, shift->stay)) {
            gone += shift->stay->bytes;
            latest = tick;
            end = i + 1;
        }
    }
    return end;
}

static void add_stay(const struct history *history, struct scene *scene, GArray *shares,
                     const struct stay *stay, int64_t stack)
{
    struct share share = {context_stack(history->context, stack), stay->asset->type,
                          stay->asset->key, .count = 1, .bytes = stay->bytes};
    g_array_append_val(shares, share);
    scene->count++;
    scene->bytes += stay->bytes;
}

static void find_old_scene(const struct history *history, struct overlap *overlap)
{
    EACH (const struct stay, stay, history->stays)
        if (stay_is_in_peak(history, stay) && stay->departure < overlap->end)
            add_stay(history, &overlap->old, overlap->unloads, stay, stay_end_stack(stay));
    int64_t bytes = 0;
    EACH (const struct stay, stay, history->stays) {
        if (!stay_is_in_peak(history, stay) || stay->departure >= overlap->end)
            continue;
        overlap->old_arrived = history_tick(history, &stay->loaded);
        bytes += stay->bytes;
        if (4 * bytes >= 3 * overlap->old.bytes)
            break;
    }
}

/* What was prefetched shares memory with the old scene on purpose. */
static void find_new_scene(const struct history *history, struct overlap *overlap)
{
    int64_t earliest =
        MAX(overlap->old_arrived + 1, tick_at(history, history->peak) - longest_switch(history));
    EACH (const struct stay, stay, history->stays)
        if (stay_is_in_peak(history, stay) && stay->departure >= overlap->end && !stay->is_ahead &&
            !stay->kept && history_tick(history, &stay->filled) >= earliest)
            add_stay(history, &overlap->new, overlap->loads, stay, stay->load_stack);
}

/* In a stream of loads and unloads much comes and goes too, but the total hardly moves. */
static bool is_switch(const struct history *history, const struct overlap *overlap)
{
    int64_t smaller = MIN(overlap->old.bytes, overlap->new.bytes);
    int64_t fall = history_peak_bytes(history) - history_shift(history, overlap->end - 1)->bytes;
    bool is_hot_reload = overlap->old.count == 1 && overlap->new.count == 1 &&
                         g_array_index(overlap->loads, struct share, 0).key ==
                             g_array_index(overlap->unloads, struct share, 0).key;
    return !is_hot_reload && (double)smaller >= MAX(least_scene(history), 1) &&
           4 * fall >= 3 * overlap->old.bytes;
}

static struct share main_share(const struct history *history, GArray *shares, bool of_loads)
{
    struct culprits *culprits = culprits_new(history->context);
    shares_fold(shares, BY_BYTES);
    EACH (const struct share, share, shares)
        culprits_accuse(culprits, share->stack);
    EACH (const struct stay, stay, history->stays)
        culprits_excuse(culprits, context_stack(history->context, of_loads ? stay->load_stack
                                                                           : stay_end_stack(stay)));
    struct share main = culprits_main(culprits, shares, BY_BYTES);
    culprits_free(culprits);
    return main;
}

static void add_finding(const struct history *history, struct findings *findings,
                        const struct overlap *overlap)
{
    struct share share = main_share(history, overlap->loads, true);
    share.count = overlap->new.count;
    share.bytes = MIN(overlap->old.bytes, overlap->new.bytes);
    struct finding *finding = findings_add_share(findings, KIND_SCENE_OVERLAP, history, &share);
    finding->release_site = main_share(history, overlap->unloads, false).site;
    finding->message = g_strdup_printf(
        "the peak of %s holds two scenes: %s (%s) came before %s (%s) had gone",
        VIZ_WORDS(viz_bytes(history_peak_bytes(history))),
        VIZ_COUNTED(overlap->new.count, "new objects"), VIZ_WORDS(viz_bytes(overlap->new.bytes)),
        VIZ_COUNTED(overlap->old.count, "old ones"), VIZ_WORDS(viz_bytes(overlap->old.bytes)));
    finding->advice = g_strdup_printf("Unload the old scene first; this switch then needs %s less.",
                                      VIZ_WORDS(viz_bytes(share.bytes)));
    struct viz_node *details = finding->details;
    viz_field(details, "frame", NULL, viz_id(history_peak_frame(history)));
    viz_field(details, "peak_bytes", NULL, viz_bytes(history_peak_bytes(history)));
    viz_field(details, "old_count", NULL, viz_count(overlap->old.count));
    viz_field(details, "old_bytes", NULL, viz_bytes(overlap->old.bytes));
    viz_field(details, "new_bytes", NULL, viz_bytes(overlap->new.bytes));
    waste_fold(findings, finding, KIND_BIT(KIND_BURST));
}

void find_scene_overlap(const struct history *history, struct findings *findings)
{
    const struct context *context = history->context;
    if (!history->timeline->len || context_process(context, history->process)->damaged ||
        (double)history_peak_bytes(history) <
            context_threshold(context, THRESHOLD_OVERLAP_MIN_PEAK_BYTES))
        return;
    g_autoptr(GArray) loads = g_array_new(FALSE, FALSE, sizeof(struct share));
    g_autoptr(GArray) unloads = g_array_new(FALSE, FALSE, sizeof(struct share));
    struct overlap overlap = {.end = end_of_fall(history), .loads = loads, .unloads = unloads};
    find_old_scene(history, &overlap);
    find_new_scene(history, &overlap);
    if (is_switch(history, &overlap))
        add_finding(history, findings, &overlap);
}
