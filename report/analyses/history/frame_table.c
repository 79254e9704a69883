/* Loads the rows of frames, and says what is usual among them. */
#include "analyses/history/frame_table.h"

#include "analyses/history/frame_table.sql.h"

#include <stdlib.h>

enum { SHORTEST_SCENE = 4, FEWEST_CHANGES = 4 };

static void load_rows(struct frame_table *table)
{
    EACH_ROW (row, sql_blocks(table->context->record, table->process)) {
        struct frame_row frame = {row->number,
                                  MAX(row->frames, 1),
                                  {[MEASURE_ALLOCATIONS] = row->allocations,
                                   [MEASURE_ALLOCATED_BYTES] = row->allocated_bytes,
                                   [MEASURE_POOL_ALLOCATIONS] = row->pool_allocations,
                                   [MEASURE_POOL_BYTES] = row->pool_allocated_bytes},
                                  row->loading};
        g_array_append_val(table->blocks, frame);
    }
    EACH_ROW (row, sql_objects(table->context->record, table->process)) {
        struct frame_row frame = {row->number, MAX(row->frames, 1),
                                  .sums = {[MEASURE_CREATED] = row->created,
                                           [MEASURE_LOADS] = row->loads,
                                           [MEASURE_DESTROYED] = row->destroyed,
                                           [MEASURE_UNLOADS] = row->unloads}};
        g_array_append_val(table->objects, frame);
    }
}

static void load_cycles(struct frame_table *table)
{
    EACH_ROW (row, sql_cycles(table->context->record, table->process))
        g_array_append_vals(table->cycles, &(int64_t){row->frame}, 1);
    /* A server that marks every request has no scenes. */
    if (table->cycles->len > table->count / SHORTEST_SCENE)
        g_array_set_size(table->cycles, 0);
}

struct frame_table *frame_table_load(struct context *context, uint32_t process)
{
    struct record *record = context->record;
    struct frame_table *table = g_new(struct frame_table, 1);
    *table = (struct frame_table){
        .context = context,
        .process = process,
        .blocks = g_array_new(FALSE, FALSE, sizeof(struct frame_row)),
        .objects = g_array_new(FALSE, FALSE, sizeof(struct frame_row)),
        .cycles = g_array_new(FALSE, FALSE, sizeof(int64_t)),
    };
    load_rows(table);
    bool marks_loading = false;
    EACH (const struct frame_row, row, table->blocks) {
        marks_loading |= row->loading;
        table->count = row->number + row->frames;
    }
    EACH_ROW (row, sql_latest_frame(record, process))
        table->count = MAX(table->count, row->frame);
    EACH_ROW (row, sql_swaps(record, process))
        table->swaps = row->swaps;
    if (!marks_loading)
        load_cycles(table);
    return table;
}

void frame_table_free(struct frame_table *table)
{
    g_array_unref(table->blocks);
    g_array_unref(table->objects);
    g_array_unref(table->cycles);
    g_free(table);
}

const GArray *frame_table_rows(const struct frame_table *table, enum measure measure)
{
    return measure < MEASURE_CREATED ? table->blocks : table->objects;
}

static int against_row(const void *key, const void *element)
{
    int64_t number = *(const int64_t *)key;
    const struct frame_row *row = element;
    return number < row->number ? -1 : number - row->number >= row->frames;
}

const struct frame_row *frame_row_at(const GArray *rows, int64_t number)
{
    return rows->len
               ? bsearch(&number, rows->data, rows->len, sizeof(struct frame_row), against_row)
               : NULL;
}

/* A scene is left just before its mark, and the next one is loaded just after. */
static int against_cycle(const void *key, const void *element)
{
    int64_t distance = *(const int64_t *)key - *(const int64_t *)element;
    return distance < -1 ? -1 : distance > 1;
}

enum phase frame_phase(const struct frame_table *table, int64_t number)
{
    const GArray *cycles = table->cycles;
    if (number >= table->count)
        return PHASE_END;
    if ((double)number < context_threshold(table->context, THRESHOLD_FRAMES_START_UP) ||
        (number < table->swaps && !frame_table_is_of_swaps(table)))
        return PHASE_START_UP;
    const struct frame_row *row = frame_row_at(table->blocks, number);
    if (row && row->loading)
        return PHASE_LOADING;
    if (cycles->len && bsearch(&number, cycles->data, cycles->len, sizeof number, against_cycle))
        return PHASE_SCENE_CHANGE;
    return PHASE_PLAY;
}

const char *phase_name(enum phase phase)
{
    static const char *const names[] = {"play", "start-up", "loading", "scene-change", "end"};
    return names[phase];
}

int64_t frame_table_play_frames(const struct frame_table *table)
{
    int64_t frames = table->count;
    EACH (const struct frame_row, row, table->blocks)
        frames -= frame_phase(table, row->number) == PHASE_PLAY ? 0 : row->frames;
    return frames;
}

struct like_frames {
    int64_t value, frames;
};

static int largest_first(const void *a, const void *b)
{
    return ORDER(((const struct like_frames *)b)->value, ((const struct like_frames *)a)->value);
}

/* Counts from the top, since frames in which nothing happened may have no row. */
static int64_t quantile_of(GArray *busy, int64_t frames, double share)
{
    g_array_sort(busy, largest_first);
    int64_t above = (int64_t)((double)frames * (1 - share));
    for (unsigned i = 0; i < busy->len; i++) {
        above -= g_array_index(busy, struct like_frames, i).frames;
        if (above < 0)
            return g_array_index(busy, struct like_frames, i).value;
    }
    return 0;
}

int64_t frame_table_quantile(const struct frame_table *table, enum measure measure, double share)
{
    const GArray *rows = frame_table_rows(table, measure);
    g_autoptr(GArray) busy = g_array_new(FALSE, FALSE, sizeof(struct like_frames));
    EACH (const struct frame_row, row, rows) {
        struct like_frames like = {row->sums[measure] / row->frames, row->frames};
        if (like.value && frame_phase(table, row->number) == PHASE_PLAY)
            g_array_append_val(busy, like);
    }
    return quantile_of(busy, frame_table_play_frames(table), share);
}

int64_t frame_table_change_quantile(const struct frame_table *table, enum measure measure,
                                    double share)
{
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(struct like_frames));
    for (unsigned i = 0; i < table->cycles->len; i++) {
        struct like_frames heaviest = {.frames = 1};
        for (int offset = -1; offset <= 1; offset++) {
            const struct frame_row *row =
                frame_row_at(frame_table_rows(table, measure),
                             g_array_index(table->cycles, int64_t, i) + offset);
            heaviest.value = MAX(heaviest.value, row ? row->sums[measure] / row->frames : 0);
        }
        g_array_append_val(changes, heaviest);
    }
    return changes->len < FEWEST_CHANGES ? -1 : quantile_of(changes, changes->len, share);
}

int64_t frame_table_usual(const struct frame_table *table, enum measure measure)
{
    return frame_table_quantile(table, measure,
                                context_threshold(table->context, THRESHOLD_FRAMES_USUAL_SHARE));
}
