/*
 * Finds what each holder lies in. A pointer is never read, so an object's extent is judged from its
 * block and its stated size.
 */
#include "blocks/blocks.h"
#include "objects/holders.h"
#include "objects/places.h"
#include "ownership/ownership.h"
#include "state/modules.h"

enum {
    FIELD_STEP = 8,
    FARTHEST_FIELD = 512,        /* from an object that does not start its block */
    MOST_FIELD_SEARCHES = 50000, /* in one search */
    SEARCH_REST = 20,            /* see rest_until */
};

struct search {
    struct objects *objects;
    bool is_end;
    unsigned field_searches;
};

/* The nearest object below `address`, down to `start`, if its size reaches that far. */
static struct object *object_around(const struct map *names, uint64_t address, uint64_t start)
{
    uint64_t reach = MIN(address - start, FARTHEST_FIELD);
    for (uint64_t back = address % FIELD_STEP; back <= reach; back += FIELD_STEP) {
        struct object *object = named_find(names, address - back);
        if (object && object->origin == ORIGIN_CREATED)
            return back < object->bytes ? object : NULL;
    }
    return NULL;
}

/* `owner` is the object that starts the memory around the holder, or NULL. */
static void locate(struct search *search, struct holder *holder, struct holder_place *place,
                   uint64_t start, struct object *owner)
{
    struct objects *objects = search->objects;
    struct object *container = NULL;
    if (search->field_searches < MOST_FIELD_SEARCHES) {
        search->field_searches++;
        container = object_around(&objects->live, holder->name, start);
        struct object *ended =
            search->is_end ? object_around(&objects->recent, holder->name, start) : NULL;
        if (!container && ended_since_take(ended, holder))
            container = ended;
    }
    holder_locate(objects, holder, place, container ? container : owner);
}

static struct object *created_object(const struct objects *objects, uint64_t name)
{
    struct object *object = named_find(&objects->live, name);
    return object && object->origin != ORIGIN_NAMED ? object : NULL;
}

static void search_block(const struct holder_memory *memory, void *context)
{
    struct search *search = context;
    struct objects *objects = search->objects;
    address_set_find(&objects->addresses, memory->start, memory->bytes, objects->found);
    if (objects->found->len == 0)
        return;
    struct holder_place *place = place_of_block(objects, memory, 0);
    struct object *owner = created_object(objects, memory->start);
    uint32_t bytes = MIN(memory->bytes, UINT32_MAX);
    for (guint i = 0; i < objects->found->len; i++) {
        struct holder *holder =
            named_find(&objects->holders, g_array_index(objects->found, uint64_t, i));
        if (!holder->is_located && (!holder->place_bytes || bytes < holder->place_bytes)) {
            holder->place_bytes = bytes;
            locate(search, holder, place, memory->start,
                   owner || memory->pool ? owner : created_object(objects, holder->part_of));
        }
    }
}

static void search_globals(struct search *search, struct holder *holder)
{
    struct objects *objects = search->objects;
    uint64_t inside = 0;
    const char *name = modules_variable(objects->process->modules, holder->name, &inside);
    if (!name) {
        holder_locate(objects, holder, NULL, NULL);
        return;
    }
    uint64_t start = holder->name - inside;
    locate(search, holder, place_of_global(objects, name), start, created_object(objects, start));
}

void ownership_locate_holders(struct objects *objects, bool is_end)
{
    int64_t now = g_get_monotonic_time();
    bool is_due = is_end || (objects->unlocated && now >= objects->next_search_us);
    if (!is_due || address_set_is_empty(&objects->addresses))
        return;
    if (is_end) {
        MAP_EACH (struct named, entry, &objects->holders) {
            struct holder *holder = entry->value;
            holder->is_located = false;
            holder->place_bytes = 0;
        }
    }
    struct search search = {objects, is_end, 0};
    blocks_each(objects->process->blocks, search_block, &search);
    MAP_EACH (struct named, entry, &objects->holders) {
        struct holder *holder = entry->value;
        if (holder->is_object || holder->is_located)
            continue;
        if (!holder->place_bytes)
            search_globals(&search, holder);
        holder->is_located = true;
        if (holder->object && holder->object->ended)
            holder_dies(objects, holder, holder->object->extra->ended_epoch);
    }
    objects->unlocated = 0;
    objects->next_search_us = rest_until(now, SEARCH_REST);
    if (search.field_searches == MOST_FIELD_SEARCHES)
        run_note(objects->run, objects->process->id,
                 "of over %d holders, the rest were matched only to objects that start a block",
                 MOST_FIELD_SEARCHES);
}
