/* Reads the sources that the collector kept for a frame, and finds the line that most came from. */
#include "finders/frames/heavy.h"

#include "finders/frames/heavy.sql.h"

enum { TIMES_ITS_AVERAGE = 3 };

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
    struct context *context = table->context;
    bool is_of_objects = measure >= MEASURE_CREATED;
    enum weight weight = measure_weight(measure);
    GArray *shares = g_array_new(FALSE, FALSE, sizeof(struct share));
    const struct measure_info *info = &measure_table[measure];
    EACH_ROW (row, is_of_objects
                       ? sql_object_sources(context->record, table->process, number, info->action)
                       : sql_block_sources(context->record, table->process, number, info->space)) {
        struct share share = {
            .stack = context_stack(context, row->stack),
            .type = context_text(context, row->type),
            .key = context_text(context, row->key),
            .tag = context_text(context, row->tag),
            .pool = context_text(context, row->pool),
            .count = row->count,
            .bytes = row->bytes,
        };
        int64_t average =
            (weight == BY_BYTES ? row->total_bytes : row->total_count) / MAX(table->count, 1);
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
    const struct measure_info *info = &measure_table[measure];
    EACH_ROW (row, measure >= MEASURE_CREATED
                       ? sql_object_stacks(context->record, table->process, info->action)
                       : sql_block_stacks(context->record, table->process, info->space))
        culprits_excuse(culprits, context_stack(context, row->stack));
    EACH (struct heavy_frame, frame, frames)
        frame->main = culprits_main(culprits, frame->shares, measure_weight(measure));
    culprits_free(culprits);
}
