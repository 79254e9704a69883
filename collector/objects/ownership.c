/* Gives holders and uncounted objects to the object that the scan found them in. */
#include "objects/ownership.h"

#include "objects/lifetimes.h"
#include "objects/ownership.sql.h"
#include "objects/sites.h"

enum { MOST_POINTERS = 250000 };

bool objects_may_have_parts(const struct objects *objects)
{
    return objects->live.count > 0;
}

void objects_each_created(const struct objects *objects, object_visitor *visit, void *context)
{
    MAP_EACH (struct named, entry, &objects->live) {
        const struct object *object = entry->value;
        if (object->origin == ORIGIN_CREATED)
            visit(object->name, object->data ?: object->name, context);
    }
}

static bool holds_object(const struct holder *holder, uint64_t name)
{
    for (const struct reference *held = holder->first; held; held = held->of_holder.next)
        if (held->object->name == name)
            return true;
    return false;
}

void objects_block_belongs(struct objects *objects, uint64_t start, uint64_t bytes, uint64_t owner,
                           bool is_younger)
{
    if (address_set_is_empty(&objects->addresses))
        return;
    address_set_find(&objects->addresses, start, bytes, objects->found);
    for (guint i = 0; i < objects->found->len; i++) {
        struct holder *holder =
            named_find(&objects->holders, g_array_index(objects->found, uint64_t, i));
        /* What was there first and holds the object is its owner, to which it points back. */
        if (is_younger || !holds_object(holder, owner))
            holder->part_of = owner;
    }
}

void objects_presume_parent(struct objects *objects, uint64_t name, uint64_t parent,
                            bool is_younger)
{
    struct object *object = named_find(&objects->live, name);
    const struct object *owner = named_find(&objects->live, parent);
    /* A table's resource belongs to its table, and the members of a list are all counted. */
    if (!object->parent_id && !object->most_references && !object->data &&
        object->site->type != owner->site->type && (is_younger || object->id > owner->id))
        object_set_parent(objects, object, parent);
}

void objects_note_pointer(struct objects *objects, uint64_t from, uint64_t to)
{
    if (from == to || objects->pointers_noted == MOST_POINTERS)
        return;
    const struct object *holder = named_find(&objects->live, from);
    const struct object *object = named_find(&objects->live, to);
    if (!holder->held[PAIRED_BY_NOTHING] || !object->held[PAIRED_BY_NOTHING])
        return;
    objects->pointers_noted++;
    sql_add_object_pointer(objects->run->record, holder->id, object->id);
}
