/* Loads assets and their stays, and puts arrivals and departures in order. */
#include "analyses/history/history.h"

#include "analyses/history/history.sql.h"
#include "core/keys.h"
#include "core/numbers.h"

#include <stdlib.h>

static void load_assets(struct history *history)
{
    struct context *context = history->context;
    EACH_ROW (row, sql_assets(context->record, history->process)) {
        struct asset asset = {
            .id = row->id,
            .type = context_text(context, row->type ?: "object"),
            .key = g_string_chunk_insert(context->strings, row->key ?: ""),
            .bytes = plausible_bytes(row->bytes),
            .loads = row->loads,
            .reloads = row->reloads,
            .failures = row->failures,
            .live_copies = row->live_copies,
            .most_copies = row->most_copies,
            .most_references = row->most_references,

            .is_pool = row->is_pool,
            .gaps = context_text(context, row->reload_gaps),
        };
        g_array_append_val(history->assets, asset);
        history->first_asset = history->first_asset ?: asset.id;
        history->last_asset = asset.id;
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

static int64_t time_or_never(int64_t time)
{
    return time == ABSENT ? NEVER : MAX(time, 0);
}

static struct stay read_stay(const struct history *history, const struct stays_row *row)
{
    struct stay stay = {
        .object = row->object,
        .parent = row->parent,
        .bytes = plausible_bytes(row->bytes),
        .load_stack = row->load_stack,
        .release_stack = row->release_stack,
        .unload_stack = row->unload_stack,
        .loaded = {row->loaded_ns, row->loaded_frame, row->loaded_epoch},
        .unloaded = {NEVER, NEVER, NEVER},
        .filled = {row->filled_ns, row->filled_frame, row->loaded_epoch},
        .released_frame = time_or_never(row->released_frame),
        .ready_ns = time_or_never(row->ready_ns),
        .first_use_ns = time_or_never(row->first_use_ns),
        .state = row->state,
        .state_ns = row->state_ns,
        .state_frame = row->state_frame,
        .failure = context_text(history->context, row->failure),
        .needs = context_text(history->context, row->needs),
        .kept = row->kept,
        .prefetched = row->prefetched,
    };
    if (row->unloaded_ns != ABSENT)
        stay.unloaded =
            (struct instant){row->unloaded_ns, row->unloaded_frame, row->unloaded_epoch};
    const char *times = row->ns_in_state;
    for (int i = 0; i < LOAD_STATES && number_next(&times, &stay.ns_in_state[i]); i++)
        continue;
    if (stay.unloaded.ns == NEVER)
        stay.ns_in_state[stay.state] += MAX(history->end_ns - stay.state_ns, 0);
    return stay;
}

static void load_stays(struct history *history)
{
    if (!history->assets->len)
        return;
    EACH_ROW (row, sql_stays(history->context->record, history->first_asset, history->last_asset)) {
        struct asset *asset = history_asset(history, row->asset);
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
    GPtrArray *histories = g_ptr_array_new_with_free_func(history_free);
    EACH_ROW (row, sql_processes(context->record)) {
        struct history *history = g_new(struct history, 1);
        *history = (struct history){
            .context = context,
            .process = (uint32_t)row->id,
            .is_running = row->is_running,
            .end_ns = row->end_ns,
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
