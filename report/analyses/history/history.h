/* When each asset of one process was in memory. */
#ifndef REPORT_HISTORY_HISTORY_H
#define REPORT_HISTORY_HISTORY_H

#include "analyses/history/frame_table.h"
#include "core/arrays.h"

/* The time of what did not happen. */
#define NEVER INT64_MAX

/* One type and key. Its totals are exact, even where not every stay was kept. */
struct asset {
    int64_t id;
    const char *type, *key;
    int64_t bytes; /* of one copy, GPU bytes included */
    int64_t loads, reloads, failures, live_copies, most_copies, most_references;
    const char *gaps; /* as asset.reload_gaps */
    struct stay *first, *last;
    int64_t stays;
    bool is_pool;
};

struct instant {
    int64_t ns, frame, epoch;
};

/* From a load to its unload. */
struct stay {
    struct asset *asset;
    struct stay *previous, *next; /* of its asset */
    int64_t object, parent, bytes;
    int64_t load_stack, release_stack, unload_stack;
    struct instant loaded, filled, unloaded;
    int64_t released_frame; /* if it has had no reference since */
    int64_t ready_ns;       /* its load's time, if it never noted a state */
    int64_t first_use_ns;
    enum load_state state;
    int64_t state_ns, state_frame;
    int64_t ns_in_state[LOAD_STATES];
    const char *failure, *needs;
    bool kept, prefetched;
    bool is_ahead;               /* prefetched, or loaded for one that was */
    unsigned arrival, departure; /* in the timeline; its length if it never left */
};

/* A change in the bytes of all assets: the arrival of a stay's, or their departure. */
struct shift {
    struct stay *stay;
    bool is_unload;
    int64_t bytes; /* of all assets, afterwards */
};

struct history {
    struct context *context;
    uint32_t process;
    struct frame_table *frames;
    bool is_running;
    bool is_partial; /* some stays were not kept */
    int64_t end_ns;
    GArray *assets;                  /* struct asset, by id */
    int64_t first_asset, last_asset; /* their ids, or 0 */
    GArray *stays;                   /* struct stay, in the order of their loads */
    GHashTable *by_object;
    GArray *timeline; /* struct shift */
    unsigned peak;    /* the first shift with the most bytes */
};

/* A history for each process that has objects, frames or pools, or else for the largest. */
GPtrArray *histories_load(struct context *context);

struct asset *history_asset(const struct history *history, int64_t id);   /* or NULL */
struct stay *history_stay(const struct history *history, int64_t object); /* or NULL */
int64_t history_peak_bytes(const struct history *history);

/* Whether the key names a pool or a kind of small thing, such as "goblin", and not a file. */
bool asset_has_instances(const struct history *history, const struct asset *asset);

static inline const struct shift *history_shift(const struct history *history, unsigned index)
{
    return &g_array_index(history->timeline, struct shift, index);
}

static inline const struct instant *shift_instant(const struct shift *shift)
{
    return shift->is_unload ? &shift->stay->unloaded : &shift->stay->filled;
}

/* Only for a history that has a stay. */
static inline int64_t history_peak_frame(const struct history *history)
{
    return shift_instant(history_shift(history, history->peak))->frame;
}

/* Time in frames, or in marks for a program that has no frames. */
static inline int64_t history_tick(const struct history *history, const struct instant *instant)
{
    return history->frames->count ? instant->frame : instant->epoch;
}

static inline bool stay_is_in_peak(const struct history *history, const struct stay *stay)
{
    return stay->arrival <= history->peak && stay->departure > history->peak;
}

static inline int64_t stay_frames_since(const struct history *history, const struct stay *stay,
                                        int64_t frame)
{
    return MIN(stay->unloaded.frame, history->frames->count) - frame;
}

/* Until it was ready, was given up or the run ended. */
static inline int64_t stay_loading_ns(const struct history *history, const struct stay *stay)
{
    return MIN(MIN(stay->ready_ns, stay->unloaded.ns), history->end_ns) - stay->loaded.ns;
}

static inline int64_t stay_idle_frames(const struct history *history, const struct stay *stay)
{
    int64_t since = stay->state == STATE_IDLE ? stay->state_frame : stay->released_frame;
    return since == NEVER ? 0 : stay_frames_since(history, stay, since);
}

/* The last release, or the unload of what had no references. */
static inline int64_t stay_end_stack(const struct stay *stay)
{
    return stay->release_stack ?: stay->unload_stack;
}

#endif
