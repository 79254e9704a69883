/* Stores the windows up to the teardown, for the sites that kept most of their later ones. */
#include "state/window_cells.h"

#include "state/window_rows.sql.h"

enum { FEWEST_WINDOWS = 4, BYTES_FOR_BEING_THERE = 64 };

/* A build starts thousands of processes, and few of them run for long enough to matter. */
enum { MOST_ROWS = 30000, EARLY_PROCESSES = 8, MOST_LATER_ROWS = 1000 };

enum { LONGEST_START_UP_NS = 2000000000, SHORTEST_REST_NS = 700000000, REST_PER_START_UP = 4 };

struct candidate {
    uint64_t key;
    double weight;
    unsigned rows;
    bool is_chosen;
};

/* A teardown that allocates as it goes spans several windows. */
static unsigned before_teardown(const struct window_end *ends, unsigned count)
{
    unsigned kept = count;
    while (kept > count - count / 4 && ends[kept - 1].live_count < ends[kept - 2].live_count)
        kept--;
    return kept;
}

/* A program that then sits idle makes no more windows, and would seem to have grown to its end. */
static bool was_only_start_up(const struct process *process, const struct window_end *ends,
                              unsigned count)
{
    int64_t busy_ns = ends[count - 1].time_ns - ends[0].time_ns;
    int64_t idle_ns = process->run->clock.now_ns - ends[count - 1].time_ns;
    return process->frame == 0 && busy_ns < LONGEST_START_UP_NS && idle_ns > SHORTEST_REST_NS &&
           idle_ns / REST_PER_START_UP > busy_ns;
}

static int heaviest_first(const void *left, const void *right)
{
    const struct candidate *a = *(struct candidate *const *)left;
    const struct candidate *b = *(struct candidate *const *)right;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return a->key < b->key ? -1 : 1;
}

static void weigh(struct map *candidates, const struct map *cells, unsigned count)
{
    MAP_EACH (struct window_cell, cell, cells) {
        if (cell_born(cell) >= count)
            continue;
        struct candidate *candidate = map_insert(candidates, cell_owner(cell));
        candidate->rows++;
        if (cell_born(cell) >= count / 2 && cell_ended(cell) >= count)
            candidate->weight +=
                (double)cell->amount.bytes + (double)cell->amount.gpu_bytes + BYTES_FOR_BEING_THERE;
    }
}

/* Gives how many had to be left out. */
static unsigned choose(struct map *candidates, unsigned most_rows)
{
    g_autoptr(GPtrArray) ranked = g_ptr_array_new();
    MAP_EACH (struct candidate, candidate, candidates)
        if (candidate->weight > 0)
            g_ptr_array_add(ranked, candidate);
    g_ptr_array_sort(ranked, heaviest_first);
    unsigned chosen = 0;
    for (unsigned rows = 0; chosen < ranked->len && rows < most_rows; chosen++) {
        struct candidate *candidate = ranked->pdata[chosen];
        candidate->is_chosen = true;
        rows += candidate->rows;
    }
    return ranked->len - chosen;
}

static int by_key(const void *left, const void *right)
{
    const struct window_cell *a = left, *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

static void store_cells(struct process *process, const struct map *cells,
                        const struct map *candidates, unsigned count)
{
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct window_cell));
    MAP_EACH (struct window_cell, cell, cells) {
        const struct candidate *candidate = map_find(candidates, cell_owner(cell));
        if (cell_born(cell) < count && candidate->is_chosen)
            g_array_append_val(rows, *cell);
    }
    g_array_sort(rows, by_key);
    for (guint i = 0; i < rows->len; i++) {
        const struct window_cell *cell = &g_array_index(rows, struct window_cell, i);
        sql_add_cohort(process->run->record, process->id, (uint32_t)(cell_owner(cell) >> 1),
                       (uint32_t)(cell_owner(cell) & 1), cell_born(cell) + 1,
                       MIN(cell_ended(cell), count) + 1, cell->amount.count, cell->amount.bytes,
                       cell->amount.gpu_bytes);
    }
}

void window_rows_store(struct process *process, const struct map *cells,
                       const struct window_end *ends, unsigned count, unsigned paused)
{
    struct record *record = process->run->record;
    sql_forget_windows(record, process->id);
    sql_forget_cohorts(record, process->id);
    if (count < FEWEST_WINDOWS || was_only_start_up(process, ends, count))
        return;
    count = before_teardown(ends, count);
    struct map candidates = MAP_OF(struct candidate);
    weigh(&candidates, cells, count);
    bool matters = process->id <= EARLY_PROCESSES || process->frame > 0;
    unsigned left_out = paused + choose(&candidates, matters ? MOST_ROWS : MOST_LATER_ROWS);
    g_autoptr(GString) frames = g_string_new(NULL);
    for (unsigned i = 0; i < count; i++)
        g_string_append_printf(frames, "%c%" G_GUINT64_FORMAT, i ? ',' : '[', ends[i].frame);
    g_string_append_c(frames, ']');
    sql_put_windows(record, process->id, frames->str, left_out);
    store_cells(process, cells, &candidates, count);
    map_clear(&candidates);
}
