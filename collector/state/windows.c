/* Opens, closes and merges the windows, and counts what outlives its own. */
#include "state/windows.h"

#include "state/window_cells.h"

#include <string.h>

enum { ENOUGH_CYCLES = 4, MOST_CELLS = 1 << 20, NUMBERS = 1 << WINDOW_BITS };

/*
 * Counting costs two cache misses for each block that outlives its window. So once there are many
 * cells, a site is paused for as long as its blocks are seen to live for a quarter of the run. If
 * many of them are of ended blocks, windows are no longer fine. Frames leave more time for
 * counting.
 */
enum { MANY_CELLS = 1 << 14, MANY_CELLS_WITH_FRAMES = 1 << 17 };
enum { LONG_LIVES_TO_PAUSE = 3, LIVES_IN_A_RUN = 4 };

enum { SHORTEST_WINDOW_NS = 8000000 };

struct paused_site {
    uint64_t key;
    struct trail *trail;
};

static const int64_t FIRST_STORE_NS = 2000000000;

struct cycle_count {
    uint64_t key;
    unsigned cycles;
};

struct window_history {
    struct process *process;
    struct map cycles;
    struct map paused; /* now or earlier */
    GPtrArray *listed;
    bool is_stopped, has_many_cells;
    uint64_t readings[RUNNING_CLOCKS];
    uint64_t due[RUNNING_CLOCKS];  /* the reading that closes the next window */
    unsigned most[RUNNING_CLOCKS]; /* windows */
    int64_t live_count;            /* of the closed windows */
    uint64_t sites, births;
    size_t ended_cells;
    int64_t start_ns, next_store_ns;
    struct closed_windows closed;
    uint16_t positions[NUMBERS]; /* by number */
};

struct windows *windows_new(struct process *process)
{
    struct windows *windows = g_new0(struct windows, 1);
    struct window_history *history = windows->history = g_new0(struct window_history, 1);
    history->process = process;
    history->closed.cells = MAP_OF(struct window_cell);
    history->cycles = MAP_OF(struct cycle_count);
    history->paused = MAP_OF(struct paused_site);
    history->listed = g_ptr_array_new();
    for (enum window_clock clock = 0; clock < RUNNING_CLOCKS; clock++) {
        history->closed.widths[clock] = clock == WINDOWS_BY_TIME ? SHORTEST_WINDOW_NS : 1;
        history->most[clock] =
            clock == WINDOWS_BY_TIME ? MOST_FINE_TIME_WINDOWS : MOST_FINE_WINDOWS;
    }
    history->start_ns = process->run->clock.now_ns;
    history->next_store_ns = FIRST_STORE_NS;
    windows->due_ns = history->start_ns + SHORTEST_WINDOW_NS;
    return windows;
}

static void stop(struct window_history *history)
{
    history->is_stopped = true;
    map_clear(&history->closed.cells);
    map_clear(&history->cycles);
    map_clear(&history->paused);
}

void windows_free(struct windows *windows)
{
    stop(windows->history);
    g_ptr_array_unref(windows->history->listed);
    g_free(windows->history);
    g_free(windows);
}

static uint64_t owner_of(const struct trail *trail)
{
    return (uint64_t)trail->site << 1 | trail->is_object_site;
}

static bool is_empty(const struct portion *portion)
{
    return !portion->count && !portion->bytes && !portion->gpu_bytes;
}

static inline void add_to_cell(struct map *cells, uint64_t key, struct portion amount)
{
    if (!is_empty(&amount))
        portion_add(&((struct window_cell *)map_insert(cells, key))->amount, amount, 1);
}

/* A pause misses ends, so what was counted before it is no longer true. */
static bool is_true(const struct window_history *history, const struct window_cell *cell)
{
    const struct paused_site *site = map_find(&history->paused, cell_owner(cell));
    return !site || (!site->trail->is_paused &&
                     cell_born(cell) > history->positions[site->trail->last_paused]);
}

static uint64_t elapsed_ns(const struct window_history *history)
{
    return (uint64_t)MAX(history->process->run->clock.now_ns - history->start_ns, 0);
}

static bool has_frames(const struct window_history *history)
{
    return history->readings[WINDOWS_BY_FRAMES] >= ENOUGH_FRAMES;
}

/* Drops the ends that are on no clock's grid. Gives the new position of each window in `moved`. */
static void drop_ends(struct window_history *history, uint16_t *moved)
{
    struct closed_windows *closed = &history->closed;
    bool is_kept[STILL_ALIVE] = {0};
    for (enum window_clock clock = 0; clock < RUNNING_CLOCKS; clock++) {
        if (clock == WINDOWS_BY_TROUGHS && has_frames(history))
            continue;
        struct window_cut grid = window_grid(closed, clock, closed->widths[clock]);
        for (unsigned i = 0; i < grid.count; i++)
            is_kept[grid.ends[i]] = true;
    }
    /* The open window cannot take in a closed one: what is young is not counted in cells. */
    if (closed->count)
        is_kept[closed->count - 1] = true;
    uint16_t kept = 0;
    for (unsigned position = 0; position < closed->count; position++) {
        moved[position] = kept;
        if (is_kept[position])
            closed->ends[kept++] = closed->ends[position];
    }
    moved[closed->count] = kept;
    moved[STILL_ALIVE] = STILL_ALIVE;
    closed->count = kept;
}

/* Joins the windows between the ends that stay, and drops the cells that are not true. */
static void merge(struct windows *windows)
{
    struct window_history *history = windows->history;
    struct map *cells = &history->closed.cells;
    uint16_t moved[STILL_ALIVE + 1];
    drop_ends(history, moved);
    /* In place, since fresh pages for a second map would cost more than the merging. */
    g_autofree struct window_cell *kept = g_new(struct window_cell, cells->count);
    size_t count = 0;
    MAP_EACH (struct window_cell, cell, cells) {
        unsigned born = moved[cell_born(cell)], ended = moved[cell_ended(cell)];
        if (born != ended && is_true(history, cell))
            kept[count++] =
                (struct window_cell){cell_key(cell_owner(cell), born, ended), cell->amount};
    }
    map_empty(cells);
    history->ended_cells = 0;
    for (size_t i = 0; i < count; i++) {
        size_t before = cells->count;
        add_to_cell(cells, kept[i].key, kept[i].amount);
        history->ended_cells += cell_ended(&kept[i]) == STILL_ALIVE ? 0 : cells->count - before;
    }
    for (unsigned number = 0; number <= windows->now; number++)
        history->positions[number] = moved[history->positions[number]];
}

/* The frames or troughs before a window. */
static uint64_t start_of(const struct window_history *history, unsigned position)
{
    enum window_clock clock =
        history->readings[WINDOWS_BY_FRAMES] ? WINDOWS_BY_FRAMES : WINDOWS_BY_TROUGHS;
    return position ? history->closed.ends[position - 1].readings[clock] : 0;
}

/* A teardown ends long lives too, so only a window in which memory held its level may pause. */
static void review_pause(struct windows *windows, struct trail *trail, bool has_held)
{
    struct window_history *history = windows->history;
    if (trail->is_paused) {
        trail->last_paused = windows->now;
        trail->is_paused =
            (uint64_t)trail->longest * LIVES_IN_A_RUN > start_of(history, history->closed.count);
    } else if (has_held && trail->long_lives >= LONG_LIVES_TO_PAUSE) {
        ((struct paused_site *)map_insert(&history->paused, owner_of(trail)))->trail = trail;
        trail->is_paused = true;
        trail->long_lives = 0;
    }
}

static void close_window(struct windows *windows, enum window_clock clock)
{
    struct window_history *history = windows->history;
    struct closed_windows *closed = &history->closed;
    for (guint i = 0; i < history->listed->len; i++)
        history->live_count += ((struct trail *)history->listed->pdata[i])->young.count;
    int64_t before = closed->count ? closed->ends[closed->count - 1].live_count : 0;
    bool has_held = history->live_count >= before - before / MOST_WINDOWS;
    for (guint i = 0; i < history->listed->len; i++) {
        struct trail *trail = history->listed->pdata[i];
        review_pause(windows, trail, has_held && clock != WINDOWS_BY_TIME);
        if (!trail->is_paused)
            add_to_cell(&closed->cells, cell_key(owner_of(trail), closed->count, STILL_ALIVE),
                        trail->young);
        trail->young = (struct portion){0};
        trail->newest = (uint16_t)closed->count;
        trail->is_listed = false;
        history->sites += !trail->has_made;
        trail->has_made = true;
    }
    history->births += history->listed->len > 0;
    g_ptr_array_set_size(history->listed, 0);
    if (clock != WINDOWS_BY_TIME)
        history->readings[WINDOWS_BY_TIME] =
            MIN(elapsed_ns(history), (uint64_t)(windows->due_ns - history->start_ns));
    struct window_end *end = &closed->ends[closed->count++];
    *end = (struct window_end){clock, .live_count = history->live_count, .sites = history->sites,
                               .births = history->births};
    memcpy(end->readings, history->readings, sizeof end->readings);
    history->positions[++windows->now] = (uint16_t)closed->count;
}

static uint64_t slot_now(const struct window_history *history, enum window_clock clock)
{
    return clock_slot(clock, history->readings[clock], history->closed.widths[clock]);
}

static void weigh_cells(struct window_history *history, enum window_clock clock)
{
    size_t many = history->readings[WINDOWS_BY_FRAMES] ? MANY_CELLS_WITH_FRAMES : MANY_CELLS;
    unsigned *most = &history->most[clock];
    history->has_many_cells |= history->closed.cells.count > many;
    if (history->ended_cells > many)
        *most = MIN(*most, clock == WINDOWS_BY_TIME ? MOST_TIME_WINDOWS : MOST_WINDOWS);
    if (history->closed.cells.count > MOST_CELLS && *most >= 2 * ENOUGH_FRAMES)
        *most /= 2;
}

/* Closes a window if the clock's reading has reached its next slot. */
static void advance(struct windows *windows, enum window_clock clock)
{
    struct window_history *history = windows->history;
    if (history->is_stopped || history->readings[clock] < history->due[clock])
        return;
    close_window(windows, clock);
    weigh_cells(history, clock);
    uint64_t *width = &history->closed.widths[clock], before = *width;
    while (slot_now(history, clock) >= history->most[clock])
        *width *= 2;
    if (*width != before)
        merge(windows);
    uint64_t slot = slot_now(history, clock);
    history->due[clock] = clock == WINDOWS_BY_FRAMES ? slot * *width + 1 : (slot + 1) * *width;
    if (windows->now + 2 >= NUMBERS)
        stop(history);
}

void windows_pass_time(struct windows *windows, int64_t now_ns)
{
    struct window_history *history = windows->history;
    if (now_ns < windows->due_ns)
        return;
    history->readings[WINDOWS_BY_TIME] = (uint64_t)(now_ns - history->start_ns);
    advance(windows, WINDOWS_BY_TIME);
    windows->due_ns = history->is_stopped
                          ? INT64_MAX
                          : history->start_ns + (int64_t)history->due[WINDOWS_BY_TIME];
}

/* However busy the start was, all of it is the first frame's window, so no site stays paused. */
static void end_start_up(struct windows *windows)
{
    struct window_history *history = windows->history;
    if (history->paused.count)
        merge(windows);
    MAP_EACH (struct paused_site, site, &history->paused) {
        site->trail->is_paused = false;
        site->trail->longest = 0;
    }
    map_clear(&history->paused);
    history->has_many_cells = false;
}

void windows_frame(struct windows *windows)
{
    struct window_history *history = windows->history;
    uint64_t frames = ++history->readings[WINDOWS_BY_FRAMES];
    advance(windows, WINDOWS_BY_FRAMES);
    if (frames == 1 && !history->is_stopped)
        end_start_up(windows);
    if (frames == ENOUGH_FRAMES && !history->is_stopped)
        merge(windows); /* troughs have served their turn */
}

/* `name` is a text of the run. */
static void count_cycle(struct window_history *history, const char *name)
{
    if (history->is_stopped)
        return;
    struct cycle_count *count = map_insert(&history->cycles, (uintptr_t)name + 1);
    if (++count->cycles >= ENOUGH_CYCLES)
        stop(history);
}

/* A window closes after the birth, or a reallocated block would be missing at each window's end. */
void windows_note_birth(struct windows *windows, struct trail *trail)
{
    if (!trail->is_listed)
        g_ptr_array_add(windows->history->listed, trail);
    trail->is_listed = true;
    if (windows->is_falling && !has_frames(windows->history)) {
        windows->history->readings[WINDOWS_BY_TROUGHS]++;
        advance(windows, WINDOWS_BY_TROUGHS);
    }
    windows->is_falling = false;
}

/* Moves as much of `wanted` as there is out of both, and gives it. */
static struct portion take_portion(struct portion *stock, struct portion *wanted)
{
    struct portion taken = {MIN(stock->count, wanted->count), MIN(stock->bytes, wanted->bytes),
                            MIN(stock->gpu_bytes, wanted->gpu_bytes)};
    portion_add(stock, taken, -1);
    portion_add(wanted, taken, -1);
    return taken;
}

/* Gives whether anything is left of that window. */
static inline bool end_in(struct window_history *history, const struct trail *trail, unsigned born,
                          struct portion *wanted)
{
    uint64_t owner = owner_of(trail);
    struct window_cell *alive =
        map_find(&history->closed.cells, cell_key(owner, born, STILL_ALIVE));
    if (!alive)
        return false;
    struct portion taken = take_portion(&alive->amount, wanted);
    bool has_more = !is_empty(&alive->amount);
    if (!has_more)
        map_remove(&history->closed.cells, alive);
    size_t before = history->closed.cells.count;
    add_to_cell(&history->closed.cells, cell_key(owner, born, history->closed.count), taken);
    history->ended_cells += history->closed.cells.count - before;
    return has_more;
}

void windows_end_older(struct windows *windows, struct trail *trail, uint16_t born, int64_t count,
                       int64_t bytes)
{
    struct window_history *history = windows->history;
    history->live_count -= count;
    uint64_t run = start_of(history, history->closed.count);
    uint64_t life = run - start_of(history, history->positions[born]);
    if (history->has_many_cells && life * LIVES_IN_A_RUN > run) {
        trail->longest = (uint32_t)MAX(trail->longest, MIN(life, UINT32_MAX));
        trail->long_lives += !trail->is_paused && trail->long_lives < LONG_LIVES_TO_PAUSE;
    }
    if (!trail->is_paused)
        end_in(history, trail, history->positions[born], &(struct portion){count, bytes, 0});
}

void windows_change(struct windows *windows, struct trail *trail, struct portion change)
{
    if (windows->history->is_stopped)
        return;
    struct portion more = {MAX(change.count, 0), MAX(change.bytes, 0), MAX(change.gpu_bytes, 0)};
    struct portion less = more;
    portion_add(&less, change, -1);
    if (!is_empty(&more)) {
        portion_add(&trail->young, more, 1);
        windows_note_birth(windows, trail);
    }
    windows->is_falling |= less.count > 0;
    take_portion(&trail->young, &less);
    windows->history->live_count -= less.count;
    for (int born = trail->newest; born >= 0 && !is_empty(&less); born--)
        if (!end_in(windows->history, trail, (unsigned)born, &less) && born == trail->newest)
            trail->newest = (uint16_t)MAX(born - 1, 0);
}

void windows_store(struct windows *windows, const struct snapshot *snapshot)
{
    struct window_history *history = windows->history;
    if (snapshot->kind == SNAPSHOT_CYCLE)
        count_cycle(history, run_text(history->process->run, snapshot->name));
    if (snapshot->kind != SNAPSHOT_END && snapshot->time_ns < history->next_store_ns)
        return;
    history->next_store_ns = snapshot->time_ns + snapshot->time_ns / 2;
    if (history->paused.count)
        merge(windows);
    window_rows_store(history->process, history->is_stopped ? NULL : &history->closed,
                      elapsed_ns(history), (unsigned)history->paused.count);
}
