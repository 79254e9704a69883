/* Loads assets and their stays, and puts arrivals and departures in order. */
#include "history/history.h"

#include "core/numbers.h"
#include "history/history.sql.h"
#include "history/keys.h"

#include <stdlib.h>

static void load_assets(struct history *history)
{
    enum {
        ID,
        TYPE,
        KEY,
        BYTES,
        LOADS,
        RELOADS,
        FAILURES,
        LIVE,
        COPIES,
        REFERENCES,
        GAPS,
        IS_POOL
    };
    struct context *context = history->context;
    struct query *row = record_query(context->record, SQL_assets, "u", history->process);
    while (query_next(row)) {
        struct asset asset = {
            .id = query_int(row, ID),
            .type = context_text(context, query_text(row, TYPE) ?: "object"),
            .key = g_string_chunk_insert(context->strings, query_text(row, KEY) ?: ""),
            .bytes = plausible_bytes(query_int(row, BYTES)),
            .loads = query_int(row, LOADS),
            .reloads = query_int(row, RELOADS),
            .failures = query_int(row, FAILURES),
            .live_copies = query_int(row, LIVE),
            .most_copies = query_int(row, COPIES),
            .most_references = query_int(row, REFERENCES),

            .is_pool = query_int(row, IS_POOL),
            .gaps = context_text(context, query_text(row, GAPS)),
        };
        g_array_append_val(history->assets, asset);
    }
}

static int against_asset(const void *id, const void *asset)
{
    return ORDER(*(const int64_t *)id, ((const struct asset *)asset)->id);
}

struct asset *history_asset(const struct history *history, int64_t id)
{
    const GArray *all = history->assets;
    return all->len ? bsearch(&id, all->data, all->len, sizeof(struct asset), against_asset) : NULL;
}

struct stay *history_stay(const struct history *history, int64_t object)
{
    return object ? g_hash_table_lookup(history->by_object, &object) : NULL;
}

static int64_t time_or_never(struct query *row, int column)
{
    return query_is_null(row, column) ? NEVER : MAX(query_int(row, column), 0);
}

static struct instant read_instant(struct query *row, int column)
{
    if (query_is_null(row, column))
        return (struct instant){NEVER, NEVER, NEVER};
    return (struct instant){query_int(row, column), query_int(row, column + 1),
                            query_int(row, column + 2)};
}

static struct stay read_stay(const struct history *history, struct query *row)
{
    enum { OBJECT = 1, PARENT, BYTES, LOAD_STACK, RELEASE_STACK, UNLOAD_STACK, LOADED };
    enum { UNLOADED = LOADED + 3, FILLED = UNLOADED + 3, RELEASED = FILLED + 2, READY, FIRST_USE };
    enum { STATE = FIRST_USE + 1, STATE_NS, STATE_FRAME, TIMES, FAILURE, NEEDS, KEPT, PREFETCHED };
    struct stay stay = {
        .object = query_int(row, OBJECT),
        .parent = query_int(row, PARENT),
        .bytes = plausible_bytes(query_int(row, BYTES)),
        .load_stack = query_int(row, LOAD_STACK),
        .release_stack = query_int(row, RELEASE_STACK),
        .unload_stack = query_int(row, UNLOAD_STACK),
        .loaded = read_instant(row, LOADED),
        .unloaded = read_instant(row, UNLOADED),
        .released_frame = time_or_never(row, RELEASED),
        .ready_ns = time_or_never(row, READY),
        .first_use_ns = time_or_never(row, FIRST_USE),
        .state = (uint64_t)query_int(row, STATE) % LOAD_STATES,
        .state_ns = query_int(row, STATE_NS),
        .state_frame = query_int(row, STATE_FRAME),
        .failure = context_text(history->context, query_text(row, FAILURE)),
        .needs = context_text(history->context, query_text(row, NEEDS)),
        .kept = query_int(row, KEPT),
        .prefetched = query_int(row, PREFETCHED),
    };
    stay.filled =
        (struct instant){query_int(row, FILLED), query_int(row, FILLED + 1), stay.loaded.epoch};
    const char *times = query_text(row, TIMES);
    for (int i = 0; i < LOAD_STATES && number_next(&times, &stay.ns_in_state[i]); i++)
        continue;
    if (stay.unloaded.ns == NEVER)
        stay.ns_in_state[stay.state] += MAX(history->end_ns - stay.state_ns, 0);
    return stay;
}

struct query *history_query(const struct history *history, const char *sql)
{
    const GArray *assets = history->assets;
    int64_t first = assets->len ? g_array_index(assets, struct asset, 0).id : 1;
    int64_t last = assets->len ? g_array_index(assets, struct asset, assets->len - 1).id : 0;
    return record_query(history->context->record, sql, "ii", first, last);
}

static void load_stays(struct history *history)
{
    if (!history->assets->len)
        return;
    struct query *row = history_query(history, SQL_stays);
    while (query_next(row)) {
        struct asset *asset = history_asset(history, query_int(row, 0));
        if (!asset)
            continue;
        struct stay stay = read_stay(history, row);
        stay.asset = asset;
        g_array_append_val(history->stays, stay);
    }
    EACH (struct stay, stay, history->stays) {
        struct asset *asset = stay->asset;
        stay->previous = asset->last;
        *(asset->last ? &asset->last->next : &asset->first) = stay;
        asset->last = stay;
        asset->stays++;
        const struct stay *parent = history_stay(history, stay->parent);
        stay->is_ahead = stay->prefetched || (parent && parent->is_ahead);
        g_hash_table_insert(history->by_object, &stay->object, stay);
    }
    EACH (struct asset, asset, history->assets)
        history->is_partial |= asset->stays < asset->loads;
}

static int64_t shift_ns(const struct shift *shift)
{
    return MAX(shift_instant(shift)->ns, shift->stay->filled.ns);
}

static int in_time_order(const void *a, const void *b)
{
    return ORDER(shift_ns(a), shift_ns(b));
}

/* The sort is stable, so at one instant an older stay leaves before a newer one arrives. */
static void build_timeline(struct history *history)
{
    GArray *timeline = history->timeline;
    EACH (struct stay, stay, history->stays) {
        struct shift both[] = {{.stay = stay}, {.stay = stay, .is_unload = true}};
        g_array_append_vals(timeline, both, stay->unloaded.ns == NEVER ? 1 : 2);
    }
    g_array_sort(timeline, in_time_order);
    int64_t bytes = 0;
    for (unsigned i = 0; i < timeline->len; i++) {
        struct shift *shift = &g_array_index(timeline, struct shift, i);
        struct stay *stay = shift->stay;
        stay->departure = shift->is_unload ? i : timeline->len;
        stay->arrival = shift->is_unload ? stay->arrival : i;
        shift->bytes = bytes += shift->is_unload ? -stay->bytes : stay->bytes;
        if (bytes > history_peak_bytes(history))
            history->peak = i;
    }
}

int64_t history_peak_bytes(const struct history *history)
{
    return history->timeline->len ? history_shift(history, history->peak)->bytes : 0;
}

static void history_free(void *data)
{
    struct history *history = data;
    frame_table_free(history->frames);
    g_array_unref(history->assets);
    g_array_unref(history->stays);
    g_array_unref(history->timeline);
    g_hash_table_unref(history->by_object);
    g_free(history);
}

GPtrArray *histories_load(struct context *context)
{
    enum { PROCESS, IS_RUNNING, END_NS };
    GPtrArray *histories = g_ptr_array_new_with_free_func(history_free);
    for (struct query *row = record_query(context->record, SQL_processes, ""); query_next(row);) {
        struct history *history = g_new(struct history, 1);
        *history = (struct history){
            .context = context,
            .process = (uint32_t)query_int(row, PROCESS),
            .is_running = query_int(row, IS_RUNNING),
            .end_ns = query_int(row, END_NS),
            .assets = g_array_new(FALSE, FALSE, sizeof(struct asset)),
            .stays = g_array_new(FALSE, FALSE, sizeof(struct stay)),
            .by_object = g_hash_table_new(g_int64_hash, g_int64_equal),
            .timeline = g_array_new(FALSE, FALSE, sizeof(struct shift)),
        };
        history->frames = frame_table_load(context, history->process);
        load_assets(history);
        load_stays(history);
        build_timeline(history);
        g_ptr_array_add(histories, history);
    }
    return histories;
}

bool asset_has_instances(const struct history *history, const struct asset *asset)
{
    const struct context *context = history->context;
    if (asset->is_pool)
        return true;
    return asset->most_copies > 1 &&
           (double)asset->bytes < context_threshold(context, THRESHOLD_INSTANCE_MAX_BYTES) &&
           (!key_is_path(asset->key) ||
            (double)asset->most_copies >=
                context_threshold(context, THRESHOLD_INSTANCE_MIN_COPIES));
}
