/*
 * The waypoints at which a process is compared with itself: its cycle marks of one name, or else
 * the ends of its windows, the equal parts into which the collector cuts a run.
 */
#ifndef REPORT_STAIRS_TIMELINE_H
#define REPORT_STAIRS_TIMELINE_H

#include "core/arrays.h"
#include "core/context.h"

struct waypoint {
    int64_t snapshot, epoch, time_ns; /* of a mark */
    int64_t number;                   /* which cycle or window it ends, from 1 */
    int64_t frame;
};

struct timeline {
    uint32_t process;
    bool has_marks;
    const char *name;   /* of the marks; may be NULL */
    int64_t mark_stack; /* of the last */
    int64_t length;     /* in cycles or windows */
    int64_t stride;     /* cycles from one waypoint to the next: more than 1 in a thinned record */
    int64_t left_out;   /* sites whose windows were not stored */
    GArray *waypoints;
};

/* Those of each process, longest first. Marks too few to be judged are among them. */
GPtrArray *timelines_load(struct context *context);

/* `index` counts from 1. */
static inline const struct waypoint *timeline_waypoint(const struct timeline *timeline,
                                                       unsigned index)
{
    return &g_array_index(timeline->waypoints, struct waypoint, index - 1);
}

/* Neither marks nor frames say that the program repeats anything. */
static inline bool timeline_is_guessed(const struct timeline *timeline)
{
    return !timeline->has_marks &&
           timeline_waypoint(timeline, timeline->waypoints->len)->frame == 0;
}

/* The index of the first mark that closes this epoch or a later one. */
unsigned timeline_index(const struct timeline *timeline, int64_t epoch);

/* "30 cycles of \"menu\"", "45 windows". */
char *timeline_describe(const struct timeline *timeline);

#endif
