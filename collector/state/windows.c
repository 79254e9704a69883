/* Opens, closes and merges the windows, and counts what outlives its own. */
#include "state/windows.h"

#include "state/window_cells.h"

#include <string.h>

enum { ENOUGH_CYCLES = 4, MOST_CELLS = 1 << 20, NUMBERS = 1 << WINDOW_BITS };

/*
 * Counting costs two cache misses for each block that outlives its window. So once there are many
 * cells, a site is paused for as long as its blocks are seen to live for a quarter of the run.
 */
enum { MANY_CELLS = 1 << 14, LONG_LIVES_TO_PAUSE = 3, LIVES_IN_A_RUN = 4 };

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
    struct map cells, cycles;
    struct map paused; /* now or earlier */
    GPtrArray *listed;
    bool by_frames, is_stopped, has_many_cells;
    uint64_t width, elapsed; /* in frames or troughs */
    unsigned open;           /* the open window's position, which is how many are closed */
    int64_t live_count;      /* of the closed windows */
    int64_t next_store_ns;
    struct window_end ends[MOST_WINDOWS];
    /* By number. */
    uint8_t positions[NUMBERS];
    uint64_t starts[NUMBERS];
};

struct windows *windows_new(struct process *process)
{
    struct windows *windows = g_new0(struct windows, 1);
    windows->history = g_new(struct window_history, 1);
    *windows->history = (struct window_history){
        .process = process,
        .cells = MAP_OF(struct window_cell),
        .cycles = MAP_OF(struct cycle_count),
        .paused = MAP_OF(struct paused_site),
        .listed = g_ptr_array_new(),
        .width = 1,
        .next_store_ns = FIRST_STORE_NS,
    };
    return windows;
}

static void stop(struct window_history *history)
{
    history->is_stopped = true;
    map_clear(&history->cells);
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

static void add_to_cell(struct map *cells, uint64_t key, struct portion amount)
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

/* Makes one window of every `factor` closed ones, and drops the cells that are not true. */
static void merge(struct windows *windows, unsigned factor)
{
    struct window_history *history = windows->history;
    /* In place, since fresh pages for a second map would cost more than the merging. */
    g_autofree struct window_cell *kept = g_new(struct window_cell, history->cells.count);
    size_t count = 0;
    MAP_EACH (struct window_cell, cell, &history->cells) {
        unsigned born = cell_born(cell) / factor, ended = cell_ended(cell);
        ended = ended == STILL_ALIVE ? ended : ended / factor;
        if (born != ended && is_true(history, cell))
            kept[count++] =
                (struct window_cell){cell_key(cell_owner(cell), born, ended), cell->amount};
    }
    map_empty(&history->cells);
    for (size_t i = 0; i < count; i++)
        add_to_cell(&history->cells, kept[i].key, kept[i].amount);
    for (unsigned number = 0; number <= windows->now; number++)
        history->positions[number] /= factor;
    history->open /= factor;
    for (unsigned i = 0; i < history->open; i++)
        history->ends[i] = history->ends[(i + 1) * factor - 1];
}

/* A teardown ends long lives too, so only a window in which memory held its level may pause. */
static void review_pause(struct windows *windows, struct trail *trail, bool has_held)
{
    struct window_history *history = windows->history;
    if (trail->is_paused) {
        trail->last_paused = windows->now;
        trail->is_paused =
            (uint64_t)trail->longest * LIVES_IN_A_RUN > history->starts[windows->now];
    } else if (has_held && trail->long_lives >= LONG_LIVES_TO_PAUSE) {
        ((struct paused_site *)map_insert(&history->paused, owner_of(trail)))->trail = trail;
        trail->is_paused = true;
        trail->long_lives = 0;
    }
}

static void close_window(struct windows *windows)
{
    struct window_history *history = windows->history;
    for (guint i = 0; i < history->listed->len; i++)
        history->live_count += ((struct trail *)history->listed->pdata[i])->young.count;
    int64_t before = history->open ? history->ends[history->open - 1].live_count : 0;
    bool has_held = history->live_count >= before - before / MOST_WINDOWS;
    for (guint i = 0; i < history->listed->len; i++) {
        struct trail *trail = history->listed->pdata[i];
        review_pause(windows, trail, has_held);
        if (!trail->is_paused)
            add_to_cell(&history->cells, cell_key(owner_of(trail), history->open, STILL_ALIVE),
                        trail->young);
        trail->young = (struct portion){0};
        trail->newest = (uint8_t)history->open;
        trail->is_listed = false;
    }
    g_ptr_array_set_size(history->listed, 0);
    history->ends[history->open++] = (struct window_end){
        history->process->frame, history->process->run->clock.now_ns, history->live_count};
    history->starts[windows->now + 1] = history->starts[windows->now] + history->elapsed;
    history->positions[++windows->now] = (uint8_t)history->open;
    history->has_many_cells |= history->cells.count > MANY_CELLS;
    history->elapsed = 0;
}

static void advance(struct windows *windows)
{
    struct window_history *history = windows->history;
    if (history->is_stopped || ++history->elapsed < history->width)
        return;
    close_window(windows);
    bool is_crowded = history->cells.count > MOST_CELLS && history->open % 2 == 0;
    if (history->open == MOST_WINDOWS || is_crowded) {
        merge(windows, 2);
        history->width *= 2;
    }
    if (windows->now + 2 >= NUMBERS)
        stop(history);
}

void windows_frame(struct windows *windows)
{
    struct window_history *history = windows->history;
    if (history->by_frames || history->is_stopped) {
        advance(windows);
        return;
    }
    /* However busy the start was, it becomes the first window. */
    close_window(windows);
    merge(windows, history->open);
    memset(history->starts, 0, sizeof history->starts);
    MAP_EACH (struct paused_site, site, &history->paused)
        site->trail->longest = 0;
    history->by_frames = true;
    history->width = 1;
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
    if (windows->is_falling && !windows->history->by_frames)
        advance(windows);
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
static bool end_in(struct window_history *history, const struct trail *trail, unsigned born,
                   struct portion *wanted)
{
    uint64_t owner = owner_of(trail);
    struct window_cell *alive = map_find(&history->cells, cell_key(owner, born, STILL_ALIVE));
    if (!alive)
        return false;
    struct portion taken = take_portion(&alive->amount, wanted);
    bool has_more = !is_empty(&alive->amount);
    if (!has_more)
        map_remove(&history->cells, alive);
    add_to_cell(&history->cells, cell_key(owner, born, history->open), taken);
    return has_more;
}

void windows_end_older(struct windows *windows, struct trail *trail, uint16_t born,
                       struct portion ended)
{
    struct window_history *history = windows->history;
    history->live_count -= ended.count;
    uint64_t run = history->starts[windows->now], life = run - history->starts[born];
    if (history->has_many_cells && life * LIVES_IN_A_RUN > run) {
        trail->longest = (uint32_t)MAX(trail->longest, MIN(life, UINT32_MAX));
        trail->long_lives += !trail->is_paused && trail->long_lives < LONG_LIVES_TO_PAUSE;
    }
    if (!trail->is_paused)
        end_in(history, trail, history->positions[born], &ended);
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
            trail->newest = (uint8_t)MAX(born - 1, 0);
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
        merge(windows, 1);
    window_rows_store(history->process, &history->cells, history->ends,
                      history->is_stopped ? 0 : history->open, (unsigned)history->paused.count);
}
