/* track frames: what each frame costs, the worst ones, and the peaks. */
#include "analyses/prices/price.h"
#include "commands/frames/peak.h"
#include "commands/list.h"
#include "finders/frames/heavy.h"

enum { ROWS_FOR_ONE_OF_EACH = 3 };

static int64_t total_of(const struct frame_table *table, enum measure measure, bool only_play)
{
    int64_t total = 0;
    EACH (const struct frame_row, row, frame_table_rows(table, measure)) {
        enum phase phase = frame_phase(table, row->number);
        total += phase == PHASE_PLAY || (!only_play && phase != PHASE_END) ? row->sums[measure] : 0;
    }
    return total;
}

static void show_rates(const struct frame_table *table, struct viz_node *section)
{
    static const struct viz_column columns[] = {{"measure", NULL},
                                                {NULL, "per frame of play"},
                                                {"mean", NULL},
                                                {NULL, "mean"},
                                                {"median", NULL},
                                                {NULL, "median"},
                                                {"p99", NULL},
                                                {NULL, "99%"},
                                                {"most", NULL},
                                                {NULL, "most"},
                                                {"total", NULL},
                                                {NULL, "all frames"},
                                                {0}};
    int64_t play = frame_table_play_frames(table);
    viz_field(section, NULL, table->count ? "frames" : NULL, viz_count(table->count));
    bool is_of_swaps = frame_table_is_of_swaps(table);
    viz_field(section, "frames_from", is_of_swaps ? "taken from" : NULL,
              viz_text(is_of_swaps    ? "swaps"
                       : table->count ? "marks"
                                      : NULL));
    viz_field(section, "play_frames", table->count ? "outside start-up and loading" : NULL,
              viz_count(play));
    struct viz_node *rates = viz_table(section, "per_frame", NULL, columns);
    struct viz_node *charts = viz_section(section, "charts", NULL);
    for (enum measure measure = 0; measure < MEASURE_LIMIT; measure++) {
        int64_t total = total_of(table, measure, false);
        if (!total)
            continue;
        double mean = (double)total_of(table, measure, true) / (double)MAX(play, 1);
        int64_t median = frame_table_quantile(table, measure, 0.5);
        int64_t p99 = frame_table_quantile(table, measure, 0.99);
        int64_t most = frame_table_quantile(table, measure, 1);
        bool is_bytes = measure_weight(measure) == BY_BYTES;
        /* A column has one type, so people get counts and sizes as words. */
#define BOTH(value) viz_count(value), viz_text(VIZ_WORDS(measure_value(measure, value)))
        VIZ_ROW(rates, viz_text(measure_table[measure].key), viz_text(measure_table[measure].label),
                viz_number(mean),
                viz_text(VIZ_WORDS(is_bytes ? viz_bytes((int64_t)mean) : viz_number(mean))),
                BOTH(median), BOTH(p99), BOTH(most), BOTH(total));
#undef BOTH
        measure_chart(table, measure, measure_table[measure].key, charts);
    }
}

/* Of several frames that are just alike, the first stands for all. */
static void add_worst(const struct frame_table *table, enum measure measure, GArray *frames,
                      struct viz_node *rows)
{
    heavy_frames_load(table, measure, frames);
    heavy_frames_blame(table, measure, frames);
    const struct heavy_frame *before = NULL;
    EACH (const struct heavy_frame, frame, frames) {
        const struct share *main = &frame->main;
        if (before && before->total == frame->total && before->main.site == main->site)
            continue;
        before = frame;
        double share = (double)share_weight(main, measure_weight(measure)) / (double)frame->total;
        VIZ_ROW(rows, viz_id(frame->number),
                viz_text(phase_name(frame_phase(table, frame->number))),
                viz_text(measure_table[measure].key), viz_count(frame->total),
                viz_text(VIZ_WORDS(measure_value(measure, frame->total))),
                viz_text(measure_table[measure].label), viz_count(main->count),
                viz_bytes(main->bytes), main->stack ? viz_share(share) : viz_null(),
                viz_frame(main->site), main->stack ? viz_stack(main->stack) : viz_null());
    }
}

static void show_worst(const struct waste_page *page, const struct frame_table *table,
                       struct viz_node *section)
{
    static const enum measure measures[] = {MEASURE_ALLOCATIONS, MEASURE_ALLOCATED_BYTES,
                                            MEASURE_POOL_ALLOCATIONS, MEASURE_CREATED,
                                            MEASURE_DESTROYED};
    static const struct viz_column columns[] = {
        {"frame", "frame"},      {"phase", "phase"}, {"measure", NULL},
        {"total", NULL},         {NULL, "amount"},   {NULL, "of"},
        {"count", NULL},         {"bytes", NULL},    {"share", "share"},
        {"site", "main source"}, {"stack", NULL},    {0}};
    struct viz_node *rows = viz_table(section, "worst_frames", "Worst frames", columns);
    unsigned limit = MAX(page->limit / ROWS_FOR_ONE_OF_EACH, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(measures); i++) {
        enum measure measure = measures[i];
        double above_median = (double)frame_table_quantile(table, measure, 0.5) + 1;
        double above_play = (double)frame_table_quantile(table, measure, 1) + 1;
        g_autoptr(GArray) of_play =
            heavy_frames_find(table, measure, above_median, PHASE_BIT(PHASE_PLAY), limit);
        g_autoptr(GArray) of_all =
            heavy_frames_find(table, measure, above_play, ~PHASE_BIT(PHASE_END), 1);
        add_worst(table, measure, of_play, rows);
        add_worst(table, measure, of_all, rows);
    }
}

static struct viz_node *frames(struct invocation *invocation, GError **error)
{
    struct waste_page page;
    if (!waste_page_open(&page, invocation, error))
        return NULL;
    struct viz_node *list = viz_list(page.document, "processes", NULL);
    bool any_frames = false;
    EACH_POINTER (const struct history, history, page.histories) {
        struct viz_node *section = waste_page_process(&page, list, history);
        any_frames |= history->frames->count > 0;
        show_rates(history->frames, section);
        show_worst(&page, history->frames, section);
        peak_show_heap(page.context, history->process, history, page.limit, section);
        peak_show_objects(&page, history, section);
        peak_show_pools(&page, history, section);
    }
    if (!any_frames)
        viz_paragraph(page.document, VIZ_CAUTION,
                      "No frame was recorded, so bursts were not looked for. Call track_frame() at "
                      "the end of each, or record with --frame-on FUNCTION.");
    price_show(page.context, page.histories, page.limit, page.document);
    g_ptr_array_unref(page.histories);
    return page.document;
}

const struct command command_frames = {
    .name = "frames",
    .operands = "RUN.db",
    .summary = "Show the cost of each frame, bursts, the peak and the pools",
    .example = "track frames run.db\n"
               "track frames run.db --set burst.factor=4",
    .options = waste_options,
    .min_operands = 1,
    .max_operands = 1,
    .offers = VIZ_NEEDS_CHART,
    .read = frames,
};
