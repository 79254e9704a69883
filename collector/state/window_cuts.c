/* Chooses, with hindsight, the ways to cut a run: by its events, by time and by its cycles. */
#include "state/window_cells.h"

#include <stdlib.h>
#include <string.h>

enum { FEWEST_WINDOWS = 4, ENOUGH_WINDOWS = 10, MOST_CELLS_TO_SORT = 1 << 18 };

enum { SITES_FOR_A_LATE_ONE = 20 };

enum { LONGEST_START_UP_NS = 2000000000, SHORTEST_REST_NS = 700000000, REST_PER_START_UP = 4 };

struct window_cut window_grid(const struct closed_windows *closed, enum window_clock clock,
                              uint64_t width)
{
    struct window_cut cut = {0};
    for (unsigned i = 0; i < closed->count; i++) {
        const struct window_end *end = &closed->ends[i];
        uint64_t slot = end->clock == clock ? clock_slot(clock, end->readings[clock], width) : 0;
        while (cut.count < MIN(slot, G_N_ELEMENTS(cut.ends)))
            cut.ends[cut.count++] = (uint16_t)i;
    }
    return cut;
}

static const struct window_end *end_of(const struct closed_windows *closed,
                                       const struct window_cut *cut, unsigned part)
{
    return &closed->ends[cut->ends[part]];
}

static uint64_t time_of(const struct closed_windows *closed, const struct window_cut *cut,
                        unsigned part)
{
    return end_of(closed, cut, part)->readings[WINDOWS_BY_TIME];
}

/* A teardown that allocates as it goes spans several windows. */
static void drop_teardown(const struct closed_windows *closed, struct window_cut *cut)
{
    unsigned least = cut->count - cut->count / 4;
    while (cut->count > least && end_of(closed, cut, cut->count - 1)->live_count <
                                     end_of(closed, cut, cut->count - 2)->live_count)
        cut->count--;
}

/* A wait at the end, for a key or for the scan, is no sign that growth has stopped. */
static void drop_rest(const struct closed_windows *closed, struct window_cut *cut)
{
    while (cut->count > 1 && end_of(closed, cut, cut->count - 1)->births ==
                                 end_of(closed, cut, cut->count - 2)->births)
        cut->count--;
}

/* A program that then sits idle makes no more windows, and would seem to have grown to its end. */
static bool was_only_start_up(const struct closed_windows *closed, const struct window_cut *cut,
                              uint64_t elapsed_ns, unsigned rest_per_start_up)
{
    uint64_t last_ns = time_of(closed, cut, cut->count - 1);
    uint64_t busy_ns = last_ns - time_of(closed, cut, 0), idle_ns = elapsed_ns - last_ns;
    return busy_ns < LONGEST_START_UP_NS && idle_ns > SHORTEST_REST_NS &&
           idle_ns / rest_per_start_up > busy_ns;
}

static int longest_first(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a < b) - (a > b);
}

/* Whether a third of the parts take three quarters of the time, as after a busy start. */
static bool is_lopsided(const struct closed_windows *closed, const struct window_cut *cut,
                        uint64_t last_ns)
{
    uint64_t durations[G_N_ELEMENTS(cut->ends)], slowest_ns = 0, all_ns = 0;
    for (unsigned i = 0; i < cut->count; i++) {
        uint64_t start_ns = time_of(closed, cut, i);
        uint64_t end_ns = i + 1 < cut->count ? time_of(closed, cut, i + 1) : MAX(last_ns, start_ns);
        all_ns += durations[i] = end_ns - start_ns;
    }
    qsort(durations, cut->count, sizeof *durations, longest_first);
    for (unsigned i = 0; i < cut->count / 3; i++)
        slowest_ns += durations[i];
    return slowest_ns > all_ns / 4 * 3;
}

/* All windows before `first` are start-up, and become part of the first part. */
static struct window_cut cut_by(const struct closed_windows *closed, enum window_clock clock,
                                unsigned first, unsigned most)
{
    struct window_cut cut = {.count = most};
    for (uint64_t width = closed->widths[clock]; cut.count >= most; width *= 2) {
        cut = window_grid(closed, clock, width);
        unsigned early = 0;
        while (early < cut.count && cut.ends[early] < first)
            early++;
        cut.count -= early;
        memmove(cut.ends, cut.ends + early, cut.count * sizeof *cut.ends);
    }
    if (clock == WINDOWS_BY_TIME)
        drop_rest(closed, &cut);
    drop_teardown(closed, &cut);
    return cut;
}

static struct window_cut cut_by_time(const struct closed_windows *closed, unsigned first,
                                     uint64_t elapsed_ns)
{
    struct window_cut cut = cut_by(closed, WINDOWS_BY_TIME, first, MOST_TIME_WINDOWS);
    cut.keeps_time = true;
    if (cut.count < ENOUGH_WINDOWS || was_only_start_up(closed, &cut, elapsed_ns, 1))
        cut.count = 0;
    return cut;
}

static unsigned first_frame(const struct closed_windows *closed)
{
    unsigned position = 0;
    while (!closed->ends[position].readings[WINDOWS_BY_FRAMES])
        position++;
    return position;
}

/* Without frames, start-up is taken to be over when the program has run nearly all of its code. */
static unsigned end_of_start_up(const struct closed_windows *closed, unsigned last)
{
    uint64_t all = closed->ends[last].sites;
    unsigned position = 0;
    while (closed->ends[position].sites < all - all / SITES_FOR_A_LATE_ONE)
        position++;
    return position;
}

static bool is_mostly_before(const struct window_cut *cut, unsigned position)
{
    return cut->count < ENOUGH_WINDOWS || cut->ends[cut->count / 2] < position;
}

/* A start-up that takes most of the events and most of the time would hide what follows. */
static struct window_cut cut_after_start(const struct closed_windows *closed,
                                         const struct window_cut *cuts, uint64_t elapsed_ns)
{
    const struct window_cut *troughs = &cuts[WINDOWS_BY_TROUGHS], *time = &cuts[WINDOWS_BY_TIME];
    unsigned last = MAX(troughs->count ? troughs->ends[troughs->count - 1] : 0,
                        time->count ? time->ends[time->count - 1] : 0);
    unsigned first = end_of_start_up(closed, last);
    if (!last || !is_mostly_before(troughs, first) || !is_mostly_before(time, first))
        return (struct window_cut){0};
    struct window_cut by_troughs = cut_by(closed, WINDOWS_BY_TROUGHS, first, MOST_WINDOWS);
    if (!troughs->count || by_troughs.count < ENOUGH_WINDOWS)
        by_troughs.count = 0;
    struct window_cut by_time = cut_by_time(closed, first, elapsed_ns);
    return by_time.count > by_troughs.count ? by_time : by_troughs;
}

void window_cuts_choose(const struct closed_windows *closed, uint64_t elapsed_ns,
                        struct window_cut cuts[WINDOW_CLOCKS])
{
    bool has_frames = closed->count &&
                      closed->ends[closed->count - 1].readings[WINDOWS_BY_FRAMES] >= ENOUGH_FRAMES;
    enum window_clock clock = has_frames ? WINDOWS_BY_FRAMES : WINDOWS_BY_TROUGHS;
    struct window_cut *events = &cuts[clock], *time = &cuts[WINDOWS_BY_TIME];
    *events = cut_by(closed, clock, 0, MOST_WINDOWS);
    *time = cut_by_time(closed, has_frames ? first_frame(closed) : 0, elapsed_ns);
    if (events->count < FEWEST_WINDOWS ||
        (!has_frames && was_only_start_up(closed, events, elapsed_ns, REST_PER_START_UP)))
        events->count = 0;
    uint64_t last_ns = time->count ? time_of(closed, time, time->count - 1) : 0;
    events->keeps_time = events->count >= ENOUGH_WINDOWS && !is_lopsided(closed, events, last_ns);
    /* Where both clocks keep pace, a second look would only be a second chance to err. */
    if (events->keeps_time)
        time->count = 0;
    if (!has_frames)
        cuts[WINDOWS_AFTER_START] = cut_after_start(closed, cuts, elapsed_ns);
    if (events->count && closed->cells.count <= MOST_CELLS_TO_SORT) {
        unsigned first = cuts[WINDOWS_AFTER_START].count ? cuts[WINDOWS_AFTER_START].ends[0] : 0;
        struct window_cut fine = cut_by(closed, clock, first, MOST_FINE_WINDOWS + 1);
        cuts[WINDOWS_BY_CYCLES] = window_cycles_find(closed, &fine);
        cuts[WINDOWS_BY_CYCLES].keeps_time = events->keeps_time;
    }
}
