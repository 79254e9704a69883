/*
 * The waypoints at which a process is compared with itself: its cycle marks of one name, or else
 * the ends of the parts into which the collector has cut its run: equal windows, or found cycles.
 */
#ifndef REPORT_STAIRS_TIMELINE_H
#define REPORT_STAIRS_TIMELINE_H

#include "core/arrays.h"
#include "core/context.h"

struct waypoint {
    int64_t snapshot, time_ns; /* of a mark */
    int64_t epoch;             /* that it closes; without marks, a stored window */
    int64_t number;            /* which cycle or window it ends, from 1 */
    int64_t frame;
};

struct timeline {
    uint32_t process;
    bool has_marks;
    const char *name;        /* of the marks; may be NULL */
    int64_t mark_stack;      /* of the last */
    enum window_clock clock; /* without marks */
    int64_t landmark;        /* of found cycles: a stack that makes something as each begins */
    int64_t duration_ns;     /* from its first waypoint to its last; 0 if they are uneven in time */
    int64_t length;          /* in cycles or windows */
    int64_t stride;   /* cycles from one waypoint to the next: more than 1 in a thinned record */
    int64_t left_out; /* sites whose windows were not stored */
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
    return !timeline->has_marks && timeline->clock != WINDOWS_BY_FRAMES &&
           !(timeline->clock == WINDOWS_BY_CYCLES &&
             timeline_waypoint(timeline, timeline->waypoints->len)->frame >= timeline->length);
}

static inline bool timeline_has_cycles(const struct timeline *timeline)
{
    return timeline->has_marks || timeline->clock == WINDOWS_BY_CYCLES;
}

static inline const char *timeline_clock_word(const struct timeline *timeline)
{
    return timeline->has_marks ? "marks" : window_clock_words[timeline->clock];
}

/* The index of the first waypoint that closes this epoch or a later one. */
unsigned timeline_index(const struct timeline *timeline, int64_t epoch);

/* "30 cycles of \"menu\"", "45 windows". */
char *timeline_describe(const struct timeline *timeline);

#endif
