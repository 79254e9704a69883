/* What windows.c counts and window_rows.c stores. */
#ifndef COLLECTOR_WINDOW_CELLS_H
#define COLLECTOR_WINDOW_CELLS_H

#include "base/map.h"
#include "state/windows.h"

enum { MOST_WINDOWS = 64, STILL_ALIVE = 255 };

/* What one site made in one window, and ended in a later one or still has. */
struct window_cell {
    uint64_t key;
    struct portion amount;
};

struct window_end {
    uint64_t frame;
    int64_t time_ns;
    int64_t live_count; /* of all sites */
};

static inline uint64_t cell_key(uint64_t owner, unsigned born, unsigned ended)
{
    return owner << 16 | born << 8 | ended;
}

static inline uint64_t cell_owner(const struct window_cell *cell)
{
    return cell->key >> 16;
}

static inline unsigned cell_born(const struct window_cell *cell)
{
    return cell->key >> 8 & UINT8_MAX;
}

static inline unsigned cell_ended(const struct window_cell *cell)
{
    return cell->key & UINT8_MAX;
}

/* Replaces the process's rows. `ends` describes the `count` windows that are closed. */
void window_rows_store(struct process *process, const struct map *cells,
                       const struct window_end *ends, unsigned count, unsigned paused);

#endif
