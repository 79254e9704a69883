/* The frames of one process, and which of them are expected to be heavy. */
#ifndef REPORT_HISTORY_FRAME_TABLE_H
#define REPORT_HISTORY_FRAME_TABLE_H

#include "core/arrays.h"
#include "core/context.h"

enum phase {
    PHASE_PLAY,
    PHASE_START_UP,
    PHASE_LOADING,
    PHASE_SCENE_CHANGE, /* beside a cycle mark, in a program that never says that it is loading */
    PHASE_END,          /* after the last track_frame */
};

enum measure {
    MEASURE_ALLOCATIONS,
    MEASURE_ALLOCATED_BYTES,
    MEASURE_POOL_ALLOCATIONS,
    MEASURE_POOL_BYTES,
    MEASURE_CREATED,
    MEASURE_LOADS,
    MEASURE_DESTROYED,
    MEASURE_UNLOADS,
    MEASURE_LIMIT
};

/* In a long run, ordinary frames share one. */
struct frame_row {
    int64_t number, frames;
    int64_t sums[MEASURE_LIMIT];
    bool loading;
};

struct frame_table {
    struct context *context;
    uint32_t process;
    int64_t count;            /* frames that have ended */
    int64_t swaps;            /* the first so many were ended by buffer swaps */
    GArray *blocks, *objects; /* struct frame_row, by number; each has its own measures */
    GArray *cycles;           /* the frames that hold a cycle mark, if these show scene changes */
};

struct frame_table *frame_table_load(struct context *context, uint32_t process);
void frame_table_free(struct frame_table *table);

/* Such a program has not said when it is loading, so every change of scene looks like play. */
static inline bool frame_table_is_of_swaps(const struct frame_table *table)
{
    return table->swaps > 0 && table->swaps >= table->count;
}

const GArray *frame_table_rows(const struct frame_table *table, enum measure measure);

/* The row that covers a frame, or NULL. */
const struct frame_row *frame_row_at(const GArray *rows, int64_t number);

enum phase frame_phase(const struct frame_table *table, int64_t number);
const char *phase_name(enum phase phase);

/* What `share` of the frames of play do not exceed. */
int64_t frame_table_quantile(const struct frame_table *table, enum measure measure, double share);

/* The same at the share that makes a usual frame. */
int64_t frame_table_usual(const struct frame_table *table, enum measure measure);

/* The same for the heaviest frame of each scene change; -1 if there are too few to say. */
int64_t frame_table_change_quantile(const struct frame_table *table, enum measure measure,
                                    double share);

int64_t frame_table_play_frames(const struct frame_table *table);

#endif
