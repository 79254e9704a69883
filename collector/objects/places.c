/* Keeps one entry for all the holders that lie in like places. */
#include "objects/places.h"

#include "objects/places.sql.h"

struct holder_place {
    enum place_kind kind;
    const char *name;
    stack_id allocated, freed;
    uint32_t id;
};

static guint hash_place(const void *key)
{
    const struct holder_place *place = key;
    return key_of_two((uint64_t)place->allocated << 32 | place->freed, (uintptr_t)place->name);
}

static gboolean is_same_place(const void *left, const void *right)
{
    const struct holder_place *a = left, *b = right;
    return a->name == b->name && a->allocated == b->allocated && a->freed == b->freed &&
           a->kind == b->kind;
}

GHashTable *places_new(void)
{
    return g_hash_table_new_full(hash_place, is_same_place, g_free, NULL);
}

static struct holder_place *intern(struct objects *objects, struct holder_place wanted)
{
    struct holder_place *place = g_hash_table_lookup(objects->places, &wanted);
    if (!place) {
        place = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(objects->places, place);
    }
    return place;
}

struct holder_place *place_of_block(struct objects *objects, const struct holder_memory *memory,
                                    stack_id freed)
{
    const char *type = NULL, *key = NULL;
    objects_describe(objects, memory->pool, &type, &key);
    return intern(objects, (struct holder_place){memory->pool ? PLACE_POOL : PLACE_BLOCK,
                                                 key ? key : type, memory->allocated, freed, 0});
}

struct holder_place *place_of_global(struct objects *objects, const char *name)
{
    return intern(objects, (struct holder_place){.kind = PLACE_GLOBAL, .name = name});
}

uint32_t place_keep(const struct objects *objects, struct holder_place *place)
{
    if (place && !place->id) {
        place->id = ++objects->run->last.holder_place;
        sql_add_holder_place(objects->run->record, place->id, place->kind, place->name,
                             kept_stack(objects, place->allocated),
                             kept_stack(objects, place->freed));
    }
    return place ? place->id : 0;
}
