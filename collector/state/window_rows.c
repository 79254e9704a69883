/* Stores the cuts of a run, and the windows of the sites that kept most of their later ones. */
#include "state/window_cells.h"

#include "state/window_rows.sql.h"

enum { BYTES_FOR_BEING_THERE = 64 };

/* A build starts thousands of processes, and few of them run for long enough to matter. */
enum { MOST_ROWS = 30000, EARLY_PROCESSES = 8, MOST_LATER_ROWS = 1000 };

struct candidate {
    uint64_t key;
    double weight;
    unsigned rows, kept_windows;
    bool is_chosen;
};

/* The windows between the ends that some cut uses. */
struct stored_windows {
    unsigned count;
    uint16_t numbers[STILL_ALIVE + 1]; /* by position, from 1; `count` + 1 is after them all */
    unsigned middle, last;             /* the earliest in any cut, as positions */
};

static void number_windows(struct stored_windows *stored, const struct window_cut *cuts)
{
    bool is_used[STILL_ALIVE + 1] = {0};
    *stored = (struct stored_windows){.middle = STILL_ALIVE, .last = STILL_ALIVE};
    for (const struct window_cut *cut = cuts; cut < cuts + WINDOW_CLOCKS; cut++) {
        for (unsigned i = 0; i < cut->count; i++)
            is_used[cut->ends[i]] = true;
        if (cut->count) {
            stored->middle = MIN(stored->middle, cut->ends[cut->count / 2 - 1]);
            stored->last = MIN(stored->last, cut->ends[cut->count - 1]);
        }
    }
    for (unsigned position = 0; position <= STILL_ALIVE; position++) {
        stored->numbers[position] = (uint16_t)(stored->count + 1);
        stored->count += is_used[position];
    }
}

/* The cells that outlive a stored window, by the numbers of those. */
static struct map renumber(const struct map *cells, const struct stored_windows *stored)
{
    struct map merged = MAP_OF(struct window_cell);
    map_reserve(&merged, cells->count);
    MAP_EACH (struct window_cell, cell, cells) {
        unsigned born = stored->numbers[cell_born(cell)], ended = stored->numbers[cell_ended(cell)];
        if (born != ended) {
            struct window_cell *sum = map_insert(&merged, cell_key(cell_owner(cell), born, ended));
            portion_add(&sum->amount, cell->amount, 1);
        }
    }
    return merged;
}

static int heaviest_first(const void *left, const void *right)
{
    const struct candidate *a = *(struct candidate *const *)left;
    const struct candidate *b = *(struct candidate *const *)right;
    /* One that kept something only once can be no more than a thin share of a leak. */
    if ((a->kept_windows > 1) != (b->kept_windows > 1))
        return a->kept_windows > 1 ? -1 : 1;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return a->key < b->key ? -1 : 1;
}

static void weigh(struct map *candidates, const struct map *cells,
                  const struct stored_windows *stored)
{
    unsigned middle = stored->numbers[stored->middle], last = stored->numbers[stored->last];
    MAP_EACH (struct window_cell, cell, cells) {
        struct candidate *candidate = map_insert(candidates, cell_owner(cell));
        candidate->rows++;
        candidate->kept_windows += cell_ended(cell) > last;
        if (cell_born(cell) > middle && cell_ended(cell) > last)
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
                        const struct map *candidates)
{
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct window_cell));
    MAP_EACH (struct window_cell, cell, cells) {
        const struct candidate *candidate = map_find(candidates, cell_owner(cell));
        if (candidate->is_chosen)
            g_array_append_val(rows, *cell);
    }
    g_array_sort(rows, by_key);
    for (guint i = 0; i < rows->len; i++) {
        const struct window_cell *cell = &g_array_index(rows, struct window_cell, i);
        sql_add_cohort(process->run->record, process->id, (uint32_t)(cell_owner(cell) >> 1),
                       (uint32_t)(cell_owner(cell) & 1), cell_born(cell), cell_ended(cell),
                       cell->amount.count, cell->amount.bytes, cell->amount.gpu_bytes);
    }
}

static void append_number(GString *list, uint64_t number)
{
    g_string_truncate(list, list->len - 1);
    g_string_append_printf(list, "%s%" G_GUINT64_FORMAT "]", list->len > 1 ? "," : "", number);
}

static void store_set(struct process *process, const struct closed_windows *closed,
                      const struct stored_windows *stored, unsigned left_out)
{
    g_autoptr(GString) frames = g_string_new("[]");
    for (unsigned position = 0; position < closed->count; position++)
        if (stored->numbers[position + 1] > stored->numbers[position])
            append_number(frames, closed->ends[position].readings[WINDOWS_BY_FRAMES]);
    sql_put_windows(process->run->record, process->id, frames->str, left_out);
}

static void store_cut(struct process *process, const struct closed_windows *closed,
                      const struct stored_windows *stored, enum window_clock clock,
                      const struct window_cut *cut)
{
    g_autoptr(GString) ends = g_string_new("[]");
    for (unsigned i = 0; i < cut->count; i++)
        append_number(ends, stored->numbers[cut->ends[i]]);
    uint64_t duration_ns = closed->ends[cut->ends[cut->count - 1]].readings[WINDOWS_BY_TIME] -
                           closed->ends[cut->ends[0]].readings[WINDOWS_BY_TIME];
    sql_add_cut(process->run->record, process->id, clock, ends->str,
                cut->keeps_time ? duration_ns : 0, (uint32_t)(cut->owner >> 1),
                (uint32_t)(cut->owner & 1));
}

void window_rows_store(struct process *process, const struct closed_windows *closed,
                       uint64_t elapsed_ns, unsigned paused)
{
    struct record *record = process->run->record;
    sql_forget_windows(record, process->id);
    sql_forget_cuts(record, process->id);
    sql_forget_cohorts(record, process->id);
    if (!closed)
        return;
    struct window_cut cuts[WINDOW_CLOCKS] = {0};
    window_cuts_choose(closed, elapsed_ns, cuts);
    struct stored_windows stored;
    number_windows(&stored, cuts);
    if (!stored.count)
        return;
    struct map cells = renumber(&closed->cells, &stored), candidates = MAP_OF(struct candidate);
    weigh(&candidates, &cells, &stored);
    bool matters = process->id <= EARLY_PROCESSES || process->frame > 0;
    store_set(process, closed, &stored,
              paused + choose(&candidates, matters ? MOST_ROWS : MOST_LATER_ROWS));
    for (enum window_clock clock = 0; clock < WINDOW_CLOCKS; clock++)
        if (cuts[clock].count)
            store_cut(process, closed, &stored, clock, &cuts[clock]);
    store_cells(process, &cells, &candidates);
    map_clear(&candidates);
    map_clear(&cells);
}
