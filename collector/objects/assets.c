/* Follows assets: totals for each key, and single stays in memory up to a limit. */
#include "objects/assets.h"

#include "objects/asset_state.h"
#include "objects/sites.h"

#include <string.h>

enum {
    MOST_ASSETS = 100000,
    MOST_RESIDENCIES = 200000,
    MOST_RESIDENCIES_OF_ONE = 512,
    MOST_CHANGES = 500000,
    MOST_CHANGES_OF_ONE = 128,
    MOST_NEEDS = 256,
};

static guint hash_asset(const void *key)
{
    const struct asset *asset = key;
    return g_str_hash(asset->key) ^ g_direct_hash(asset->type);
}

static gboolean is_same_asset(const void *left, const void *right)
{
    const struct asset *a = left, *b = right;
    return a->type == b->type && g_str_equal(a->key, b->key);
}

static void free_asset(void *asset)
{
    g_free(((struct asset *)asset)->totals);
    g_free(asset);
}

static void free_residency_parts(void *item)
{
    struct residency *residency = item;
    g_clear_pointer(&residency->changes, g_array_unref);
    g_clear_pointer(&residency->needs, g_array_unref);
    g_clear_pointer(&residency->failure, g_free);
}

struct assets *assets_new(struct process *process)
{
    struct assets *assets = g_new(struct assets, 1);
    *assets = (struct assets){
        .process = process,
        .by_name = g_hash_table_new_full(hash_asset, is_same_asset, free_asset, NULL),
        .changed = g_ptr_array_new(),
        .residency_slab = SLAB_OF(struct residency),
        .rates = take_rates_new(process)};
    return assets;
}

void assets_free(struct assets *assets)
{
    g_hash_table_destroy(assets->by_name);
    g_ptr_array_unref(assets->changed);
    slab_clear(&assets->residency_slab, free_residency_parts);
    take_rates_free(assets->rates);
    g_free(assets);
}

struct asset *asset_use(struct assets *assets, const char *type, const char *key)
{
    if (!key)
        return NULL;
    struct asset *asset = g_hash_table_lookup(assets->by_name, &(struct asset){type, .key = key});
    if (!asset) {
        size_t size = strlen(key) + 1;
        asset = g_malloc(sizeof *asset + size);
        *asset = (struct asset){type, .key = memcpy(asset + 1, key, size)};
        g_hash_table_add(assets->by_name, asset);
    }
    return asset_share(asset);
}

struct asset *asset_share(struct asset *asset)
{
    if (asset)
        asset->users++;
    return asset;
}

void asset_unuse(struct assets *assets, struct asset *asset)
{
    if (asset && --asset->users == 0 && !asset->totals)
        g_hash_table_remove(assets->by_name, asset);
}

const char *asset_key(const struct asset *asset)
{
    return asset ? asset->key : NULL;
}

const char *asset_lasting_key(struct assets *assets, struct asset *asset)
{
    if (asset && !asset->lasting_key)
        asset->lasting_key = run_text(assets->process->run, asset->key);
    return asset ? asset->lasting_key : NULL;
}

static struct asset_totals *change_totals(struct assets *assets, struct asset *asset)
{
    if (!asset->totals->changed)
        g_ptr_array_add(assets->changed, asset);
    asset->totals->changed = true;
    return asset->totals;
}

static struct residency *change_residency(struct assets *assets, const struct object *object)
{
    struct residency *residency = object->extra->residency;
    if (residency && residency->id && !residency->link.data) {
        residency->link.data = residency;
        g_queue_push_tail_link(&assets->changed_residencies, &residency->link);
    }
    return residency;
}

static bool give_totals(struct assets *assets, struct asset *asset)
{
    struct run *run = assets->process->run;
    if (asset->totals || assets->with_totals > MOST_ASSETS)
        return asset->totals;
    if (assets->with_totals++ == MOST_ASSETS) {
        run_note(run, assets->process->id,
                 "Loads and unloads were kept only for the first %d keys.", MOST_ASSETS);
        return false;
    }
    asset->totals = g_new0(struct asset_totals, 1);
    asset->totals->id = ++run->last.asset;
    return true;
}

static void count_load(struct asset_totals *totals, uint64_t frame, stack_id stack)
{
    if (totals->loads++ && totals->live_copies == 0) {
        uint64_t gap = frame - totals->gone_frame;
        totals->reloads++;
        totals->gaps[gap ? MIN(g_bit_storage(gap), GAP_CLASSES - 1) : 0]++;
        totals->reload_stack = stack;
        totals->release_stack = totals->gone_stack;
    }
    if (++totals->live_copies > totals->most_copies) {
        totals->most_copies = totals->live_copies;
        totals->copy_stack = stack;
    }
}

void asset_loaded(struct assets *assets, struct object *object, const char *key,
                  const struct event *event)
{
    const struct process *process = assets->process;
    struct asset *asset = asset_use(assets, object->site->type, key);
    if (!asset && !object->extra->asset)
        return;
    struct object_extra *extra = object_own_extra(process->objects, object);
    extra->asset = asset;
    if (!asset || !give_totals(assets, asset))
        return;
    struct asset_totals *totals = change_totals(assets, asset);
    count_load(totals, process->frame, event->stack);
    struct residency *stay = extra->residency = slab_take(&assets->residency_slab);
    stay->asset = totals->id;
    stay->object = object->id;
    stay->load_stack = event->stack;
    stay->loaded_ns = stay->state_ns = event->time_ns;
    stay->loaded_frame = stay->state_frame = (int64_t)process->frame;
    stay->loaded_epoch = process->epoch;
    stay->released_frame = stay->unloaded_ns = stay->unloaded_frame = stay->unloaded_epoch = -1;
    stay->ready_ns = stay->first_use_ns = stay->prefetch_priority = -1;
    stay->filled_ns = stay->filled_frame = -1;
    stay->state = object->state;
    if (totals->residencies < MOST_RESIDENCIES_OF_ONE && assets->residencies < MOST_RESIDENCIES) {
        totals->residencies++;
        assets->residencies++;
        stay->id = ++process->run->last.residency;
    }
    asset_updated(assets, object, event->time_ns);
}

void asset_updated(struct assets *assets, const struct object *object, int64_t time_ns)
{
    struct residency *stay = change_residency(assets, object);
    if (!stay)
        return;
    if (stay->filled_ns < 0 && (object->bytes || object->extra->gpu_bytes)) {
        stay->filled_ns = time_ns;
        stay->filled_frame = (int64_t)assets->process->frame;
    }
    stay->bytes = MAX(stay->bytes, object->bytes);
    stay->gpu_bytes = MAX(stay->gpu_bytes, object->extra->gpu_bytes);
    stay->parent = object->extra->parent_id;
    stay->kept = object->kept;
    struct asset_totals *totals = change_totals(assets, object->extra->asset);
    totals->bytes = MAX(totals->bytes, object->bytes);
    totals->gpu_bytes = MAX(totals->gpu_bytes, object->extra->gpu_bytes);
}

static void leave_state(struct residency *stay, struct asset_totals *totals, int64_t time_ns)
{
    int64_t spent = MAX(time_ns - stay->state_ns, 0);
    stay->ns_in_state[stay->state] += spent;
    if (state_is_loading(stay->state))
        totals->loading_ns += spent;
}

void asset_unloaded(struct assets *assets, struct object *object, const struct event *event)
{
    struct residency *stay = change_residency(assets, object);
    if (!stay)
        return;
    struct asset_totals *totals = change_totals(assets, object->extra->asset);
    stay->unloaded_ns = event->time_ns;
    leave_state(stay, totals, stay->unloaded_ns);
    totals->live_copies--;
    totals->gone_frame = assets->process->frame;
    totals->gone_stack = stay->release_stack ? stay->release_stack : event->stack;
    totals->unused_prefetches += stay->prefetch_priority >= 0 && !stay->uses;
    stay->unload_stack = event->stack;
    stay->unloaded_frame = (int64_t)assets->process->frame;
    stay->unloaded_epoch = assets->process->epoch;
    if (stay->id)
        residency_store(assets, stay);
    free_residency_parts(stay);
    slab_give(&assets->residency_slab, stay);
    object_own_extra(assets->process->objects, object)->residency = NULL;
}

static void append_numbers(GArray **array, const int64_t *numbers, guint count)
{
    if (!*array)
        *array = g_array_new(false, false, sizeof(int64_t));
    g_array_append_vals(*array, numbers, count);
}

static void log_change(struct assets *assets, struct residency *stay)
{
    int64_t change[] = {[CHANGE_STATE] = stay->state,
                        [CHANGE_NS] = stay->state_ns,
                        [CHANGE_FRAME] = stay->state_frame};
    guint logged = stay->changes ? stay->changes->len / G_N_ELEMENTS(change) : 0;
    if (stay->id && logged < MOST_CHANGES_OF_ONE && assets->changes < MOST_CHANGES) {
        assets->changes++;
        append_numbers(&stay->changes, change, G_N_ELEMENTS(change));
    }
}

void asset_state_changes(struct assets *assets, const struct object *object,
                         const struct event *event)
{
    struct residency *stay = change_residency(assets, object);
    if (!stay)
        return;
    struct asset_totals *totals = change_totals(assets, object->extra->asset);
    enum load_state state = event->argument[1];
    int64_t now = event->time_ns;
    if (state == STATE_READY && stay->ready_ns < 0)
        stay->ready_ns = now;
    if (state == stay->state)
        return;
    if (state == STATE_READY && stay->state == STATE_IDLE) {
        stay->reuses++;
        totals->reuses++;
    }
    if (state == STATE_FAILED && !stay->failure) {
        totals->failures++;
        stay->failure = g_strdup(event->text[0] ? event->text[0] : "");
    }
    leave_state(stay, totals, now);
    stay->state = state;
    stay->state_ns = now;
    stay->state_frame = (int64_t)assets->process->frame;
    log_change(assets, stay);
}

void asset_used(struct assets *assets, const struct object *object, int64_t time_ns)
{
    struct residency *stay = change_residency(assets, object);
    if (stay && stay->uses++ == 0)
        stay->first_use_ns = time_ns;
}

void asset_prefetched(struct assets *assets, const struct object *object, uint64_t priority)
{
    struct residency *stay = change_residency(assets, object);
    if (!stay)
        return;
    change_totals(assets, object->extra->asset)->prefetches += stay->prefetch_priority < 0;
    stay->prefetch_priority = (int64_t)(priority & INT64_MAX);
}

void asset_depends(struct assets *assets, const struct object *object, const struct object *needed)
{
    struct residency *stay = change_residency(assets, object);
    if (stay && stay->id && (!stay->needs || stay->needs->len < MOST_NEEDS))
        append_numbers(&stay->needs, &needed->id, 1);
}

void asset_emptied(struct assets *assets, const struct object *object)
{
    struct residency *stay = change_residency(assets, object);
    if (stay) {
        stay->release_stack = object->emptied_stack;
        stay->released_frame = (int64_t)assets->process->frame;
    }
}

void asset_taken(struct assets *assets, const struct object *object, stack_id stack)
{
    struct residency *stay = change_residency(assets, object);
    if (!stay)
        return;
    stay->takes++;
    stay->released_frame = -1;
    if (object->references > object->extra->asset->totals->most_references)
        change_totals(assets, object->extra->asset)->most_references = object->references;
    take_rates_count(assets->rates, object->extra->asset->totals, stack);
}

void asset_released(struct assets *assets, struct asset *asset)
{
    take_rates_settle(assets->rates);
    if (asset->totals)
        asset->totals->releases++;
}
