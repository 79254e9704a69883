/*
 * Stands in for cycle marks in a process that makes none. The run so far is cut into windows, and
 * each site's blocks are counted by the windows of their birth and end.
 *
 * Two clocks close windows, each at its own even pace: time, and frames. Without frames it is
 * troughs: a trough is a birth that follows an end, so neither building something up nor tearing it
 * down counts. When a clock has closed too many, every other one of its ends is dropped.
 */
#ifndef COLLECTOR_WINDOWS_H
#define COLLECTOR_WINDOWS_H

#include "state/process.h"

enum { WINDOW_BITS = 13 }; /* a window's number fits in these */

struct portion {
    int64_t count, bytes, gpu_bytes;
};

/* Sizes come from the program, so sums may wrap. */
static inline void portion_add(struct portion *sum, struct portion more, int sign)
{
    sum->count += more.count * sign;
    sum->bytes = (int64_t)((uint64_t)sum->bytes + (uint64_t)more.bytes * (uint64_t)sign);
    sum->gpu_bytes =
        (int64_t)((uint64_t)sum->gpu_bytes + (uint64_t)more.gpu_bytes * (uint64_t)sign);
}

/* Part of a site, which must not move. Zero it, and set the first two members. */
struct trail {
    uint32_t site;
    bool is_object_site;
    bool is_listed;       /* among the sites with births in the open window */
    bool has_made;        /* something, in a closed window */
    bool is_paused;       /* its blocks live too long to be judged, so they are not counted */
    uint8_t long_lives;   /* ends of blocks that had lived through much of the run */
    uint16_t newest;      /* no later window has anything left */
    uint16_t last_paused; /* the number of a window */
    uint32_t longest;     /* of those lives, in frames or troughs */
    struct portion young; /* what is left of the open window */
};

struct windows {
    uint16_t now; /* the open window's number, which stays with a block when windows merge */
    bool is_falling;
    int64_t due_ns; /* when time closes the next */
    struct window_history *history;
};

struct windows *windows_new(struct process *process);
void windows_free(struct windows *windows);
void windows_frame(struct windows *windows);
void windows_pass_time(struct windows *windows, int64_t now_ns);

/* After a few cycles of one name, the windows are no longer kept. */
void windows_store(struct windows *windows, const struct snapshot *snapshot);

/* For sites that do not know when each thing was born: what ends is taken to be the newest. */
void windows_change(struct windows *windows, struct trail *trail, struct portion change);

/* The slow paths of the two below. */
void windows_note_birth(struct windows *windows, struct trail *trail);
void windows_end_older(struct windows *windows, struct trail *trail, uint16_t born, int64_t count,
                       int64_t bytes);

/* Gives the window to keep with the block. */
static inline uint16_t windows_birth(struct windows *windows, struct trail *trail, int64_t count,
                                     int64_t bytes)
{
    uint16_t born = windows->now;
    portion_add(&trail->young, (struct portion){count, bytes, 0}, 1);
    if (windows->is_falling || !trail->is_listed)
        windows_note_birth(windows, trail);
    return born;
}

static inline void windows_end(struct windows *windows, struct trail *trail, uint16_t born,
                               int64_t count, int64_t bytes)
{
    windows->is_falling = true;
    if (born != windows->now) {
        windows_end_older(windows, trail, born, count, bytes);
        return;
    }
    portion_add(&trail->young, (struct portion){count, bytes, 0}, -1);
}

#endif
