/* Writes the tables asset and residency. */
#include "objects/assets.h"

#include "objects/asset_rows.sql.h"
#include "objects/asset_state.h"
#include "objects/packed.h"

void residency_store(struct assets *assets, struct residency *residency)
{
    const struct residency *r = residency;
    struct stacks *stacks = assets->process->run->stacks;
    g_autoptr(GString) times = g_string_new(NULL);
    g_autoptr(GString) changes = g_string_new(NULL);
    g_autoptr(GString) needs = g_string_new(NULL);
    packed_numbers(times, r->ns_in_state, LOAD_STATES);
    for (guint i = 0; r->changes && i < r->changes->len; i += CHANGE_FIELDS)
        packed_add(changes, &g_array_index(r->changes, int64_t, i), CHANGE_FIELDS);
    if (r->needs)
        packed_numbers(needs, &g_array_index(r->needs, int64_t, 0), r->needs->len);
    sql_put_residency(
        assets->process->run->record, r->id, r->asset, r->object, r->bytes, r->gpu_bytes,
        stacks_keep(stacks, r->load_stack), r->loaded_ns, r->loaded_frame, r->loaded_epoch,
        r->filled_ns, r->filled_frame, stacks_keep(stacks, r->release_stack), r->released_frame,
        stacks_keep(stacks, r->unload_stack), r->unloaded_ns, r->unloaded_frame, r->unloaded_epoch,
        r->kept, r->state, r->state_ns, r->state_frame, times->str,
        r->changes ? packed_finish(changes) : "[]", r->ready_ns, r->reuses, r->prefetch_priority,
        r->takes, r->uses, r->first_use_ns, r->failure, r->needs ? needs->str : NULL, r->parent);
    g_queue_unlink(&assets->changed_residencies, &residency->link);
    residency->link.data = NULL;
}

static void store_asset(const struct process *process, const struct asset *asset)
{
    struct asset_totals *t = asset->totals;
    struct stacks *stacks = process->run->stacks;
    int64_t gaps[GAP_CLASSES];
    size_t classes = 0;
    for (size_t i = 0; i < GAP_CLASSES; i++) {
        gaps[i] = t->gaps[i];
        classes = gaps[i] ? i + 1 : classes;
    }
    g_autoptr(GString) histogram = g_string_new(NULL);
    packed_numbers(histogram, gaps, classes);
    sql_put_asset(process->run->record, t->id, process->id, asset->type, asset->key, t->bytes,
                  t->gpu_bytes, t->loads, t->residencies, t->reloads, histogram->str,
                  stacks_keep(stacks, t->reload_stack), stacks_keep(stacks, t->release_stack),
                  t->live_copies, t->most_copies, stacks_keep(stacks, t->copy_stack), t->failures,
                  t->reuses, t->prefetches, t->unused_prefetches, t->most_references,
                  t->loading_ns);
    t->changed = false;
}

void assets_store(struct assets *assets)
{
    for (guint i = 0; i < assets->changed->len; i++)
        store_asset(assets->process, assets->changed->pdata[i]);
    g_ptr_array_set_size(assets->changed, 0);
    while (assets->changed_residencies.head)
        residency_store(assets, assets->changed_residencies.head->data);
    take_rates_store(assets->rates);
}
