/* What the code that follows assets shares with the code that stores them. */
#ifndef COLLECTOR_ASSET_STATE_H
#define COLLECTOR_ASSET_STATE_H

#include "objects/model.h"
#include "objects/take_rates.h"

enum { GAP_CLASSES = 16 };

/* The table asset, in 1_objects.sql, explains these and those of a residency. */
struct asset_totals {
    uint32_t id;
    bool changed;
    uint64_t bytes, gpu_bytes, loads, residencies, reloads, live_copies, most_copies;
    uint64_t failures, reuses, prefetches, unused_prefetches, loading_ns, releases, most_references;
    uint64_t gone_frame;
    stack_id gone_stack, reload_stack, release_stack, copy_stack;
    uint32_t gaps[GAP_CLASSES];
};

struct asset {
    const char *type, *key;
    const char *lasting_key;
    struct asset_totals *totals; /* NULL past the limit on keys */
    uint64_t users;
};

/* One for each live object of an asset with totals. Those past the limits have no id and no row. */
struct residency {
    uint32_t id, asset;
    GList link; /* in the queue of changed ones, while its data is set */
    int64_t object, parent;
    uint64_t bytes, gpu_bytes, takes, uses, reuses;
    stack_id load_stack, release_stack, unload_stack;
    int64_t loaded_ns, loaded_frame, loaded_epoch;
    /* Each of these is -1 until it is known. */
    int64_t released_frame, unloaded_ns, unloaded_frame, unloaded_epoch;
    int64_t filled_ns, filled_frame, ready_ns, first_use_ns, prefetch_priority;
    int64_t state_ns, state_frame, ns_in_state[LOAD_STATES];
    uint8_t state;
    bool kept;
    GArray *changes, *needs; /* of int64_t; a change is three of them */
    char *failure;
};

struct assets {
    struct process *process;
    GHashTable *by_name;
    uint32_t with_totals, residencies, changes;
    GPtrArray *changed;
    GQueue changed_residencies;
    struct slab residency_slab;
    struct take_rates *rates;
};

void residency_store(struct assets *assets, struct residency *residency);

#endif
