/* burst: frames of play that are far heavier than usual, one finding for each line behind them. */
#include "analyses/waste/waste.h"
#include "finders/frames/bursts.sql.h"
#include "finders/frames/heavy.h"
#include "finders/list.h"

enum { MOST_FRAMES = 1000, FEWEST_SAMPLES = 16 };

struct burst {
    enum measure measure;
    int64_t number, total, usual;
    struct share share;
};

static double least_burst(const struct frame_table *table, enum measure measure, int64_t usual)
{
    const struct context *context = table->context;
    bool is_bytes = measure_weight(measure) == BY_BYTES;
    double floor = context_threshold(context, is_bytes ? THRESHOLD_BURST_MIN_BYTES
                                                       : THRESHOLD_BURST_MIN_COUNT);
    return MAX(MAX(floor, 1), (double)usual * context_threshold(context, THRESHOLD_BURST_FACTOR));
}

/* Clones of one asset stand out even in a frame that is full of other objects. */
static void add_clone_frames(const struct frame_table *table, GArray *frames)
{
    struct context *context = table->context;
    int64_t known = MIN(frame_table_play_frames(table), table->objects->len);
    double seldom = (double)known * (1 - context_threshold(context, THRESHOLD_FRAMES_USUAL_SHARE));
    EACH_ROW (row, sql_clones(context->record, table->process,
                              least_burst(table, MEASURE_CREATED, 0), seldom, MOST_FRAMES)) {
        struct heavy_frame clones = {.number = row->number};
        const struct frame_row *sums = frame_row_at(table->objects, clones.number);
        bool is_new = sums && frame_phase(table, clones.number) == PHASE_PLAY;
        EACH (const struct heavy_frame, frame, frames)
            is_new &= frame->number != clones.number;
        if (!is_new)
            continue;
        struct share share = {context_stack(context, row->stack), context_text(context, row->type),
                              context_text(context, row->key), .count = row->count,
                              .bytes = row->bytes};
        clones.total = sums->sums[MEASURE_CREATED];
        clones.shares = g_array_append_val(g_array_new(FALSE, FALSE, sizeof share), share);
        g_array_append_val(frames, clones);
    }
}

/* A change of scene is heavy by nature, so it is held against the other changes. */
static void add_heavy_changes(const struct frame_table *table, enum measure measure, double least,
                              GArray *frames)
{
    int64_t usual = frame_table_change_quantile(
        table, measure, context_threshold(table->context, THRESHOLD_FRAMES_USUAL_SHARE));
    if (usual < 0)
        return;
    g_autoptr(GArray) changes =
        heavy_frames_find(table, measure, MAX(least, least_burst(table, measure, usual)),
                          PHASE_BIT(PHASE_SCENE_CHANGE), MOST_FRAMES);
    g_array_append_vals(frames, changes->data, changes->len);
}

/* The blocks of new objects, and the end of what came in a burst, are that same burst. */
static bool is_explained(const GArray *bursts, enum measure measure, int64_t number,
                         const struct share *share)
{
    EACH (const struct burst, burst, bursts) {
        const struct share *cause = &burst->share;
        if (measure == MEASURE_DESTROYED && burst->number <= number && cause->type == share->type)
            return true;
        if (measure != MEASURE_DESTROYED && burst->number == number &&
            (stack_has(share->stack, cause->site) ||
             stack_is_within(share->stack, cause->stack, cause->site)))
            return true;
    }
    return false;
}

/* Gives whether what is left still makes a burst. */
static bool drop_explained(struct heavy_frame *frame, const GArray *bursts, enum measure measure,
                           double least)
{
    int64_t left = frame->total;
    for (unsigned i = frame->shares->len; i-- > 0;) {
        const struct share *share = &g_array_index(frame->shares, struct share, i);
        if (is_explained(bursts, measure, frame->number, share)) {
            left -= share_weight(share, measure_weight(measure));
            g_array_remove_index(frame->shares, i);
        }
    }
    return frame->shares->len && (left == frame->total || (double)left >= least);
}

/* One sampled block stands for many, which were not all allocated in its frame. */
static bool rests_on_few_samples(const struct frame_table *table, const struct share *share)
{
    return !share->type && !share->pool &&
           share->bytes / FEWEST_SAMPLES < table->context->heap_sample_bytes;
}

static void add_bursts(const struct frame_table *table, enum measure measure, GArray *bursts)
{
    int64_t usual = frame_table_usual(table, measure);
    double least = least_burst(table, measure, usual);
    g_autoptr(GArray) frames =
        heavy_frames_find(table, measure, least, PHASE_BIT(PHASE_PLAY), MOST_FRAMES);
    add_heavy_changes(table, measure, least, frames);
    if (measure == MEASURE_CREATED)
        add_clone_frames(table, frames);
    heavy_frames_load(table, measure, frames);
    for (unsigned i = frames->len; i-- > 0;) {
        struct heavy_frame *frame = &g_array_index(frames, struct heavy_frame, i);
        bool is_teardown = measure == MEASURE_DESTROYED && frame->number == table->count - 1;
        /* Assets are large by nature, and have findings of their own. */
        const struct frame_row *objects = frame_row_at(table->objects, frame->number);
        bool is_load = measure_weight(measure) == BY_BYTES && objects && objects->frames == 1 &&
                       objects->sums[MEASURE_LOADS];
        if (is_teardown || is_load || !drop_explained(frame, bursts, measure, least))
            g_array_remove_index(frames, i);
    }
    heavy_frames_blame(table, measure, frames);
    EACH (const struct heavy_frame, frame, frames) {
        struct burst burst = {measure, frame->number, frame->total, usual, frame->main};
        if (!rests_on_few_samples(table, &frame->main))
            g_array_append_val(bursts, burst);
    }
}

static char *describe_share(const struct burst *burst)
{
    const struct share *share = &burst->share;
    struct viz_words count = viz_words(viz_count(share->count));
    if (burst->measure == MEASURE_CREATED && share->key && share->count > 1)
        return g_strdup_printf("made %s copies of %s \"%s\"", count.text, share->type, share->key);
    if (share->type)
        return g_strdup_printf("%s %s of type %s",
                               burst->measure == MEASURE_CREATED ? "created" : "destroyed",
                               VIZ_COUNTED(share->count, "objects"), share->type);
    return g_strdup_printf("allocated %s (%s)%s%s", VIZ_COUNTED(share->count, "blocks"),
                           VIZ_WORDS(viz_bytes(share->bytes)), share->pool ? " of the pool " : "",
                           share->pool ?: "");
}

static const char *advise(const struct burst *burst)
{
    if (burst->measure == MEASURE_DESTROYED)
        return "Unload under a budget for each frame, or between track_loading_begin and _end.";
    if (burst->share.key)
        return "Share one copy, and give each user only the state that is its own.";
    return "Spread the work over frames, or do it between track_loading_begin and _end.";
}

static void add_finding(const struct history *history, struct findings *findings,
                        const struct burst *worst, int64_t frames)
{
    struct finding *finding = findings_add_share(findings, KIND_BURST, history, &worst->share);
    finding->unit = worst->share.type ? "objects" : "blocks";
    g_autofree char *what = describe_share(worst);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "this line %s in frame %" G_GINT64_FORMAT "; a usual frame has %s%s",
                    what, worst->number,
                    worst->usual ? VIZ_WORDS(measure_value(worst->measure, worst->usual)) : "none",
                    worst->usual ? " in all" : "");
    if (frames > 1)
        g_string_append_printf(text, " (%s like this)", VIZ_COUNTED(frames, "frames"));
    finding->message = g_string_free(text, FALSE);
    finding->advice = g_strdup(advise(worst));
    if (frame_table_is_of_swaps(history->frames))
        finding->severity = VIZ_SEVERITY_NOTE;
    viz_field(finding->details, "measure", NULL, viz_text(measure_table[worst->measure].key));
    viz_field(finding->details, "frame", NULL, viz_id(worst->number));
    viz_field(finding->details, "burst_frames", NULL, viz_count(frames));
    viz_field(finding->details, "frame_total", NULL, viz_count(worst->total));
    viz_field(finding->details, "usual_total", NULL, viz_count(worst->usual));
    measure_chart(history->frames, worst->measure, "chart", finding->details);
    waste_fold(findings, finding, KIND_BIT(KIND_RELOAD_CHURN) | KIND_BIT(KIND_ACQUIRE_STORM));
}

void find_bursts(const struct history *history, struct findings *findings)
{
    /* Objects say most about the cause, so they get the first claim on it. */
    static const enum measure order[] = {MEASURE_CREATED,          MEASURE_DESTROYED,
                                         MEASURE_POOL_ALLOCATIONS, MEASURE_POOL_BYTES,
                                         MEASURE_ALLOCATIONS,      MEASURE_ALLOCATED_BYTES};
    const struct frame_table *table = history->frames;
    if ((double)frame_table_play_frames(table) <
        context_threshold(history->context, THRESHOLD_BURST_MIN_FRAMES))
        return;
    g_autoptr(GArray) bursts = g_array_new(FALSE, FALSE, sizeof(struct burst));
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        add_bursts(table, order[i], bursts);

    g_autoptr(GHashTable) sites = g_hash_table_new(NULL, NULL);
    EACH (const struct burst, first, bursts) {
        if (!g_hash_table_add(sites, (void *)first->share.site))
            continue;
        const struct burst *worst = first;
        enum weight weight = measure_weight(first->measure);
        int64_t frames = 0;
        EACH (const struct burst, other, bursts) {
            if (other->share.site != first->share.site || other->measure != first->measure)
                continue;
            frames++;
            if (share_weight(&other->share, weight) > share_weight(&worst->share, weight))
                worst = other;
        }
        add_finding(history, findings, worst, frames);
    }
}
