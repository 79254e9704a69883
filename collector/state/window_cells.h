/* What windows.c counts, window_cuts.c cuts up and window_rows.c stores. */
#ifndef COLLECTOR_WINDOW_CELLS_H
#define COLLECTOR_WINDOW_CELLS_H

#include "base/map.h"
#include "state/windows.h"

/* The most windows of one clock. Fine ones serve to find cycles, and to look at a run's end. */
enum { MOST_FINE_WINDOWS = 256, MOST_WINDOWS = 64, ENOUGH_FRAMES = 10 };
enum { MOST_FINE_TIME_WINDOWS = 128, MOST_TIME_WINDOWS = 48 };

enum { POSITION_BITS = 9, STILL_ALIVE = (1 << POSITION_BITS) - 1 };

/* The clocks that close windows. Cycles are found afterwards. */
#define RUNNING_CLOCKS WINDOWS_BY_CYCLES

/* What one site made in one window, and ended in a later one or still has. */
struct window_cell {
    uint64_t key;
    struct portion amount;
};

struct window_end {
    enum window_clock clock; /* the one that closed it */
    uint64_t readings[RUNNING_CLOCKS];
    int64_t live_count; /* of all sites */
    uint64_t sites;     /* that have made something so far */
    uint64_t births;    /* rises with each window in which something was made */
};

/* The windows that are closed. */
struct closed_windows {
    struct map cells;
    unsigned count;
    uint64_t widths[RUNNING_CLOCKS];
    struct window_end ends[STILL_ALIVE];
};

static inline uint64_t cell_key(uint64_t owner, unsigned born, unsigned ended)
{
    return (owner << POSITION_BITS | born) << POSITION_BITS | ended;
}

static inline uint64_t cell_owner(const struct window_cell *cell)
{
    return cell->key >> 2 * POSITION_BITS;
}

static inline unsigned cell_born(const struct window_cell *cell)
{
    return cell->key >> POSITION_BITS & STILL_ALIVE;
}

static inline unsigned cell_ended(const struct window_cell *cell)
{
    return cell->key & STILL_ALIVE;
}

/* Which of a clock's windows, from 0, follows this reading. The first frame ends start-up. */
static inline uint64_t clock_slot(enum window_clock clock, uint64_t reading, uint64_t width)
{
    return clock == WINDOWS_BY_FRAMES ? (reading + width - 1) / width : reading / width;
}

/* One way to cut the run into parts. */
struct window_cut {
    unsigned count;
    uint16_t ends[MOST_FINE_WINDOWS + 1]; /* the position of each part's last window */
    bool keeps_time;                      /* its parts take roughly equal times */
    uint64_t owner;                       /* of cycles: the site that begins each */
};

/* The ends that lie on a clock's grid of this width. A time in which none was closed repeats one.
 */
struct window_cut window_grid(const struct closed_windows *closed, enum window_clock clock,
                              uint64_t width);

/* Gives the cuts that are worth judging, by clock; the others are empty. */
void window_cuts_choose(const struct closed_windows *closed, uint64_t elapsed_ns,
                        struct window_cut cuts[WINDOW_CLOCKS]);

/* Cuts `fine` where the program returns to the same state. Empty unless it plainly does. */
struct window_cut window_cycles_find(const struct closed_windows *closed,
                                     const struct window_cut *fine);

/* Replaces the process's rows. `closed` is NULL if there are to be none. */
void window_rows_store(struct process *process, const struct closed_windows *closed,
                       uint64_t elapsed_ns, unsigned paused);

#endif
