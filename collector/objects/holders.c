/*
 * Follows holders through frees and reallocs. A dead holder keeps its references: they are only
 * wrong if they never come back.
 */
#include "objects/holders.h"

#include "objects/kept_blocks.h"
#include "objects/ledger.h"
#include "objects/lifetimes.h"
#include "objects/places.h"

struct moving_holders {
    struct holder_memory from;
    size_t count;
    struct holder *holders[];
};

static void publish(struct objects *objects, struct holder *holder)
{
    named_set(&objects->holders, holder->name, holder);
    if (!holder->is_object) {
        address_set_add(&objects->addresses, holder->name);
        objects->unlocated++;
    }
}

static void withdraw(struct objects *objects, struct holder *holder)
{
    /* Its name will no longer lead to its list. */
    if (holder->first && !holder->is_indexed)
        ledger_index_holder(objects, holder);
    named_remove(&objects->holders, holder->name);
    if (!holder->is_object)
        address_set_remove(&objects->addresses, holder->name);
}

struct holder *holder_find(struct objects *objects, uint64_t name)
{
    if (!name)
        return NULL;
    struct holder *holder = named_find(&objects->holders, name);
    if (!holder) {
        holder = slab_take(&objects->holder_slab);
        holder->name = name;
        struct object *object = named_find(&objects->live, name);
        holder->is_object = object && object->origin != ORIGIN_NAMED;
        holder->object = holder->is_object ? object_use(object) : NULL;
        publish(objects, holder);
    }
    holder->serial = objects->serial;
    return holder;
}

void holder_emptied(struct objects *objects, struct holder *holder)
{
    if (holder->is_lifted)
        return;
    if (!holder->died)
        withdraw(objects, holder);
    struct object *object = holder->object;
    slab_give(&objects->holder_slab, holder);
    object_unuse(objects, object);
}

static void holder_changed(struct objects *objects, const struct holder *holder)
{
    for (const struct reference *held = holder->first; held;
         held = reference_after(objects, held->of_holder))
        object_changed(objects, held->object);
}

void holder_locate(struct objects *objects, struct holder *holder, struct holder_place *place,
                   struct object *container)
{
    if (holder->place == place && holder->object == container)
        return;
    struct object *old = holder->object;
    holder->place = place;
    holder->object = object_use(container);
    if (container && !container->stored)
        object_changed(objects, container);
    holder_changed(objects, holder);
    object_unuse(objects, old);
}

void holder_dies(struct objects *objects, struct holder *holder, uint32_t epoch)
{
    holder->died = epoch + 1;
    holder_changed(objects, holder);
}

void holder_object_began(struct objects *objects, struct object *object)
{
    struct holder *holder = named_find(&objects->holders, object->name);
    if (!holder)
        return;
    address_set_remove(&objects->addresses, holder->name);
    holder->is_object = true;
    holder_locate(objects, holder, NULL, object);
}

void holder_object_ended(struct objects *objects, struct object *object)
{
    struct holder *holder = named_find(&objects->holders, object->name);
    if (!holder)
        return;
    withdraw(objects, holder);
    holder->is_object = true;
    holder_locate(objects, holder, NULL, object);
    holder_dies(objects, holder, objects->process->epoch);
}

/* The object that lay at `start`, or had its data there, if it ended since the holder's take. */
static struct object *ended_container(const struct objects *objects, const struct holder *holder,
                                      uint64_t start)
{
    struct object *object = named_find(&objects->recent, objects->unloading);
    if (!object || object->extra->data != start)
        object = named_find(&objects->recent, start);
    return ended_since_take(object, holder) ? object : NULL;
}

static void die_with_memory(struct objects *objects, struct holder *holder,
                            const struct holder_memory *memory, stack_id freed)
{
    holder_locate(objects, holder, place_of_block(objects, memory, freed),
                  ended_container(objects, holder, memory->start));
    holder_dies(objects, holder, objects->process->epoch);
}

/* Leaves their names in objects->found. */
static guint find_inside(struct objects *objects, const struct holder_memory *memory)
{
    if (address_set_is_empty(&objects->addresses))
        return 0;
    address_set_find(&objects->addresses, memory->start, memory->bytes, objects->found);
    return objects->found->len;
}

static struct holder *withdraw_found(struct objects *objects, guint index)
{
    uint64_t name = g_array_index(objects->found, uint64_t, index);
    struct holder *holder = named_find(&objects->holders, name);
    withdraw(objects, holder);
    return holder;
}

void objects_memory_freed(void *objects, const struct holder_memory *memory, stack_id freed)
{
    kept_blocks_confirm(objects, memory);
    guint count = find_inside(objects, memory);
    for (guint i = 0; i < count; i++)
        die_with_memory(objects, withdraw_found(objects, i), memory, freed);
}

void *objects_memory_lifted(void *context, const struct holder_memory *memory)
{
    struct objects *objects = context;
    kept_blocks_confirm(objects, memory);
    guint count = find_inside(objects, memory);
    if (count == 0)
        return NULL;
    struct moving_holders *moving = g_malloc(sizeof *moving + count * sizeof *moving->holders);
    moving->from = *memory;
    moving->count = count;
    for (guint i = 0; i < count; i++) {
        moving->holders[i] = withdraw_found(objects, i);
        moving->holders[i]->is_lifted = true;
    }
    objects->lifted = g_slist_prepend(objects->lifted, moving);
    return moving;
}

static void put_down(struct objects *objects, struct holder *holder, uint64_t name)
{
    struct holder *stale = named_find(&objects->holders, name);
    if (stale) {
        withdraw(objects, stale);
        holder_dies(objects, stale, objects->process->epoch);
    }
    if (name != holder->name) {
        holder->name = name;
        holder->was_moved = true;
        ledger_index_holder(objects, holder);
    }
    publish(objects, holder);
}

void objects_memory_placed(void *context, void *contents, uint64_t start, uint64_t bytes,
                           stack_id stack)
{
    struct objects *objects = context;
    struct moving_holders *holders = contents;
    if (!holders)
        return;
    for (size_t i = 0; i < holders->count; i++) {
        struct holder *holder = holders->holders[i];
        uint64_t offset = holder->name - holders->from.start;
        holder->is_lifted = false;
        if (holder->first && offset < bytes && start + offset != 0) {
            put_down(objects, holder, start + offset);
            continue;
        }
        die_with_memory(objects, holder, &holders->from, stack);
        if (!holder->first)
            holder_emptied(objects, holder);
    }
    objects->lifted = g_slist_remove(objects->lifted, holders);
    g_free(holders);
}
