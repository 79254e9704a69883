/* The table of measures, and the chart of one. */
#include "finders/frames/measures.h"

const struct measure_info measure_table[MEASURE_LIMIT] = {
    [MEASURE_ALLOCATIONS] = {"allocations", "heap blocks", BY_COUNT, .space = SPACE_HEAP},
    [MEASURE_ALLOCATED_BYTES] = {"allocated_bytes", "heap bytes", BY_BYTES, .space = SPACE_HEAP},
    [MEASURE_POOL_ALLOCATIONS] = {"pool_allocations", "pool blocks", BY_COUNT, .space = SPACE_POOL},
    [MEASURE_POOL_BYTES] = {"pool_allocated_bytes", "pool bytes", BY_BYTES, .space = SPACE_POOL},
    [MEASURE_CREATED] = {"created", "objects created", BY_COUNT, .action = FRAME_CREATE},
    [MEASURE_LOADS] = {"loads", "loads", BY_COUNT, .action = FRAME_CREATE},
    [MEASURE_DESTROYED] = {"destroyed", "objects destroyed", BY_COUNT, .action = FRAME_DESTROY},
    [MEASURE_UNLOADS] = {"unloads", "unloads", BY_COUNT, .action = FRAME_DESTROY},
};

/* A bar is the heaviest of its frames, so that no spike is averaged away. */
void measure_chart(const struct frame_table *table, enum measure measure, const char *key,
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
                  (struct viz_axis){measure_table[measure].label, measure_value(measure, 0).type});
    viz_chart_series(chart, measure_table[measure].label);
    for (int64_t bar = 0; bar * span < table->count; bar++)
        viz_chart_point(chart, bar * span, bars[bar]);
}
