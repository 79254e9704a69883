/* Sends each event to its handler, and decides what each snapshot writes. */
#include "objects/objects.h"

#include "blocks/blocks.h"
#include "objects/assets.h"
#include "objects/evictions.h"
#include "objects/frames.h"
#include "objects/handles.h"
#include "objects/inheritance.h"
#include "objects/kept_blocks.h"
#include "objects/ledger.h"
#include "objects/lifetimes.h"
#include "objects/past.h"
#include "objects/places.h"
#include "objects/properties.h"
#include "objects/references.h"
#include "objects/rows.h"
#include "objects/site_blocks.h"
#include "objects/sites.h"
#include "objects/tally.h"

enum { MOST_ROWS_A_TICK = 50000, ROWS_REST = 4 };

struct objects *objects_new(struct process *process, struct objects *forked_from)
{
    struct objects *objects = g_new(struct objects, 1);
    *objects = (struct objects){
        .process = process,
        .run = process->run,
        .forked_from = forked_from,
        .object_slab = SLAB_OF(struct object),
        .object_extra_slab = SLAB_OF(struct object_extra),
        .reference_slab = SLAB_OF(struct reference),
        .reference_extra_slab = SLAB_OF(struct reference_extra),
        .holder_slab = SLAB_OF(struct holder),
        .recent_ring = g_ptr_array_new(),
        .found = g_array_new(false, false, sizeof(uint64_t)),
        .places = places_new(),
        .forced_ends = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .released_handles = released_handles_new(),
        .sites = object_sites_new(process),
        .assets = assets_new(process),
        .balances = balances_new(),
        .past = object_past_new(),
        .rows = object_rows_new(),
        .dirty = g_ptr_array_new()};
    objects->live = objects->lingering = objects->recent = objects->holders = objects->pairs =
        MAP_OF(struct named);
    objects->long_gone = MAP_OF(struct gone_object);
    objects->frames = object_frames_new(objects);
    address_set_init(&objects->addresses);
    process->blocks->sites.watcher = (struct block_watcher){.context = objects,
                                                            .freed = objects_memory_freed,
                                                            .lifted = objects_memory_lifted,
                                                            .placed = objects_memory_placed,
                                                            .describe = objects_describe};
    if (forked_from)
        forked_from->forks = g_list_prepend(forked_from->forks, objects);
    return objects;
}

void objects_free(struct objects *objects)
{
    if (objects->forked_from)
        objects->forked_from->forks = g_list_remove(objects->forked_from->forks, objects);
    for (GList *fork = objects->forks; fork; fork = fork->next)
        ((struct objects *)fork->data)->forked_from = NULL;
    g_list_free(objects->forks);
    slab_clear(&objects->object_slab, object_free_parts);
    slab_clear(&objects->object_extra_slab, NULL);
    slab_clear(&objects->reference_slab, NULL);
    slab_clear(&objects->reference_extra_slab, NULL);
    slab_clear(&objects->holder_slab, NULL);
    map_clear(&objects->live);
    map_clear(&objects->lingering);
    map_clear(&objects->recent);
    map_clear(&objects->long_gone);
    map_clear(&objects->holders);
    map_clear(&objects->pairs);
    map_clear(&objects->changes_since_fork);
    kept_blocks_free(objects->kept_blocks);
    address_set_clear(&objects->addresses);
    g_ptr_array_unref(objects->recent_ring);
    g_array_unref(objects->found);
    g_slist_free_full(objects->lifted, g_free);
    g_hash_table_destroy(objects->places);
    g_hash_table_unref(objects->forced_ends);
    data_owners_free(objects->data_owners);
    g_free(objects->former_holders);
    g_array_unref(objects->released_handles);
    object_sites_free(objects->sites);
    object_frames_free(objects->frames);
    assets_free(objects->assets);
    balances_free(objects->balances);
    object_past_free(objects->past);
    object_rows_free(objects->rows);
    g_ptr_array_unref(objects->dirty);
    g_free(objects);
}

typedef void event_handler(struct objects *objects, const struct event *event);

static event_handler *handler_of(enum wire_kind kind)
{
    switch (kind) {
    case WIRE_CREATE:
        return object_create;
    case WIRE_DESTROY:
        return object_destroy;
    case WIRE_REF:
        return reference_take;
    case WIRE_UNREF:
        return reference_release;
    case WIRE_MOVE:
        return reference_move;
    case WIRE_HANDLE_TAKE:
        return handle_taken;
    case WIRE_HANDLE_RELEASE:
        return handle_released;
    case WIRE_HANDLE_BIND:
        return handle_bound;
    case WIRE_HANDLE_MISUSE:
        return handle_misused;
        WIRE_PROPERTY_KINDS(WIRE_CASE)
        return object_set_property;
        WIRE_PROCESS_KINDS(WIRE_CASE)
        break;
    }
    g_assert_not_reached();
}

void objects_prefetch(const struct objects *objects, uint64_t object, uint64_t holder)
{
    map_prefetch(&objects->live, object);
    map_prefetch(&objects->holders, holder);
}

void objects_apply(struct objects *objects, const struct event *event)
{
    objects->process->has_objects = objects->process->blocks->sites.watcher.wants_heap = true;
    objects->serial++;
    if (objects->has_forked && event->argument[0])
        inheritance_count(objects, event);
    if (event->argument[0])
        handler_of(event->kind)(objects, event);
    else
        object_misused(objects, MISUSE_NULL_OBJECT, NULL, event->stack, 0, 0);
}

void objects_describe(void *context, uint64_t name, const char **type, const char **key)
{
    const struct objects *objects = context;
    const struct object *object = named_find(&objects->live, name);
    if (object && object->site->type) {
        *type = object->site->type;
        *key = asset_lasting_key(objects->assets, object->extra->asset);
    } else if (objects->forked_from) {
        objects_describe(objects->forked_from, name, type, key);
    }
}

static void store_state(struct objects *objects, size_t most_rows)
{
    object_rows_store(objects, most_rows);
    assets_store(objects->assets);
    balances_store(objects);
}

static void judge_revivals(struct objects *objects)
{
    MAP_EACH (struct named, entry, &objects->live) {
        const struct object *object = entry->value;
        objects->has_uncreated |= object->origin == ORIGIN_REFERENCED && !object->revived;
    }
    MAP_EACH (struct named, entry, &objects->live)
        object_judge_revival(objects, entry->value);
}

void objects_store(struct objects *objects, const struct snapshot *snapshot)
{
    bool is_end = snapshot->kind == SNAPSHOT_END;
    if (is_end)
        site_blocks_find(objects);
    object_sites_store(objects->sites, snapshot);
    object_frames_store(objects->frames, snapshot);
    object_past_store(objects, snapshot);
    int64_t now = g_get_monotonic_time();
    if (is_end) {
        judge_revivals(objects);
        kept_blocks_judge(objects);
        store_state(objects, SIZE_MAX);
    } else if (snapshot->kind == SNAPSHOT_TICK && now >= objects->next_store_us) {
        store_state(objects, MOST_ROWS_A_TICK);
        objects->next_store_us = rest_until(now, ROWS_REST);
    }
}
