/* Reads the sources that the collector kept for a frame, and finds the line that most came from. */
#include "frames/sources.h"

#include "frames/sources.sql.h"

enum { TIMES_ITS_AVERAGE = 3 };

static const struct {
    const char *name, *source;
} measures[MEASURE_LIMIT] = {
    [MEASURE_ALLOCATIONS] = {"heap blocks", "heap"},
    [MEASURE_ALLOCATED_BYTES] = {"heap bytes", "heap"},
    [MEASURE_POOL_ALLOCATIONS] = {"pool blocks", "pool"},
    [MEASURE_POOL_BYTES] = {"pool bytes", "pool"},
    [MEASURE_CREATED] = {"objects created", "create"},
    [MEASURE_LOADS] = {"loads", "create"},
    [MEASURE_DESTROYED] = {"objects destroyed", "destroy"},
    [MEASURE_UNLOADS] = {"unloads", "destroy"},
};

const char *measure_name(enum measure measure)
{
    return measures[measure].name;
}

enum weight measure_weight(enum measure measure)
{
    return measure == MEASURE_ALLOCATED_BYTES || measure == MEASURE_POOL_BYTES ? BY_BYTES
                                                                               : BY_COUNT;
}

int64_t frame_table_usual(const struct frame_table *table, enum measure measure)
{
    return frame_table_quantile(table, measure,
                                context_threshold(table->context, THRESHOLD_FRAMES_USUAL_SHARE));
}

static void clear_frame(void *frame)
{
    g_clear_pointer(&((struct heavy_frame *)frame)->shares, g_array_unref);
}

static int heaviest_first(const void *a, const void *b)
{
    return ORDER(((const struct heavy_frame *)b)->total, ((const struct heavy_frame *)a)->total);
}

GArray *heavy_frames_find(const struct frame_table *table, enum measure measure, double least,
                          unsigned phases, unsigned limit)
{
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(struct heavy_frame));
    g_array_set_clear_func(frames, clear_frame);
    EACH (const struct frame_row, row, frame_table_rows(table, measure)) {
        struct heavy_frame frame = {.number = row->number, .total = row->sums[measure]};
        if (row->frames == 1 && (double)frame.total >= least &&
            phases & PHASE_BIT(frame_phase(table, row->number)))
            g_array_append_val(frames, frame);
    }
    g_array_sort(frames, heaviest_first);
    return g_array_set_size(frames, MIN(frames->len, limit));
}

static GArray *load_shares(const struct frame_table *table, enum measure measure, int64_t number,
                           int64_t usual)
{
    enum { STACK, COUNT, BYTES, TYPE, KEY, TAG, POOL, TOTAL_COUNT, TOTAL_BYTES };
    struct context *context = table->context;
    bool is_of_objects = measure >= MEASURE_CREATED;
    enum weight weight = measure_weight(measure);
    GArray *shares = g_array_new(FALSE, FALSE, sizeof(struct share));
    struct query *row =
        record_query(context->record, is_of_objects ? SQL_object_sources : SQL_block_sources, "uis",
                     table->process, number, measures[measure].source);
    while (query_next(row)) {
        struct share share = {
            .stack = context_stack(context, query_int(row, STACK)),
            .type = context_text(context, query_text(row, TYPE)),
            .key = context_text(context, query_text(row, KEY)),
            .tag = context_text(context, query_text(row, TAG)),
            .pool = context_text(context, query_text(row, POOL)),
            .count = query_int(row, COUNT),
            .bytes = query_int(row, BYTES),
        };
        int64_t average =
            query_int(row, weight == BY_BYTES ? TOTAL_BYTES : TOTAL_COUNT) / MAX(table->count, 1);
        if (is_of_objects || share_weight(&share, weight) > MIN(TIMES_ITS_AVERAGE * average, usual))
            g_array_append_val(shares, share);
    }
    shares_fold(shares, weight);
    while (is_of_objects && shares->len > 1 &&
           g_array_index(shares, struct share, shares->len - 1).count <= usual)
        g_array_set_size(shares, shares->len - 1);
    return shares;
}

void heavy_frames_load(const struct frame_table *table, enum measure measure, GArray *frames)
{
    int64_t usual = frames->len ? frame_table_usual(table, measure) : 0;
    EACH (struct heavy_frame, frame, frames)
        if (!frame->shares)
            frame->shares = load_shares(table, measure, frame->number, usual);
}

/* A few blocks that happen to fall in a heavy frame do not make their caller guilty. */
static void drop_bystanders(GArray *shares, enum weight weight)
{
    enum { SMALLEST_PART = 50 };
    while (shares->len > 1 &&
           share_weight(&g_array_index(shares, struct share, shares->len - 1), weight) <
               share_weight(&g_array_index(shares, struct share, 0), weight) / SMALLEST_PART)
        g_array_set_size(shares, shares->len - 1);
}

void heavy_frames_blame(const struct frame_table *table, enum measure measure, GArray *frames)
{
    if (!frames->len)
        return;
    struct context *context = table->context;
    struct culprits *culprits = culprits_new(context);
    EACH (const struct heavy_frame, frame, frames) {
        drop_bystanders(frame->shares, measure_weight(measure));
        EACH (const struct share, share, frame->shares)
            culprits_accuse(culprits, share->stack);
    }
    struct query *row = record_query(
        context->record, measure >= MEASURE_CREATED ? SQL_object_stacks : SQL_block_stacks, "us",
        table->process, measures[measure].source);
    while (query_next(row))
        culprits_excuse(culprits, context_stack(context, query_int(row, 0)));
    EACH (struct heavy_frame, frame, frames)
        frame->main = culprits_main(culprits, frame->shares, measure_weight(measure));
    culprits_free(culprits);
}

/* A bar is the heaviest of its frames, so that no spike is averaged away. */
void frame_table_chart(const struct frame_table *table, enum measure measure, const char *key,
                       struct viz_node *parent)
{
    enum { MOST_BARS = 240 };
    int64_t bars[MOST_BARS] = {0}, span = table->count / MOST_BARS + 1;
    EACH (const struct frame_row, row, frame_table_rows(table, measure)) {
        int64_t end = MIN(row->number + row->frames, table->count);
        for (int64_t bar = MAX(row->number, 0) / span; MAX(bar * span, row->number) < end; bar++)
            bars[bar] = MAX(bars[bar], row->sums[measure] / row->frames);
    }
    struct viz_node *chart =
        viz_chart(parent, key, NULL, VIZ_BARS, (struct viz_axis){"frame", VIZ_COUNT},
                  (struct viz_axis){measure_name(measure), measure_value(measure, 0).type});
    viz_chart_series(chart, measure_name(measure));
    for (int64_t bar = 0; bar * span < table->count; bar++)
        viz_chart_point(chart, bar * span, bars[bar]);
}
