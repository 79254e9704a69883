/*
 * What an owner frees is no leak, though it may have piled up until then. Cycle marks show that as
 * growth; for a run without them, the largest piles are stored for a note.
 */
#include "probes/members.h"

#include "objects/model.h"
#include "objects/sites.h"
#include "probes/lives.h"
#include "probes/probes.sql.h"

enum { FEWEST_TO_NOTE = 8 };

/* The handles of one site that one call has ended. */
struct pile {
    uint64_t site; /* the address of its object_site */
    uint64_t clearing;
    uint32_t count, most;
};

struct members {
    GHashTable *by_owner; /* for a type and an owner, a set of names */
    struct map piles;
    uint64_t clearings;
};

struct members *members_new(void)
{
    struct members *members = g_new(struct members, 1);
    *members = (struct members){
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref),
        MAP_OF(struct pile), 0};
    return members;
}

void members_free(struct members *members)
{
    g_hash_table_unref(members->by_owner);
    map_clear(&members->piles);
    g_free(members);
}

static void *key_of(unsigned type, uint64_t owner)
{
    return (void *)key_of_two(type, owner);
}

/* The owner, if it is itself followed as a pool. */
static const struct probed_object *pool_of(const struct probed *probed,
                                           const struct probed_object *member)
{
    const struct probed_object *pool =
        member->parent ? map_find(&probed->objects, member->parent) : NULL;
    return pool && pool != member && pool->is_live ? pool : NULL;
}

void members_add(struct probed *probed, struct probed_object *object,
                 const struct probed_call *call)
{
    if (!type_has(call->type, PROBE_CLEAR))
        return;
    object->parent = call->other;
    void *key = key_of(object->type, object->parent);
    GHashTable *names = g_hash_table_lookup(probed->members->by_owner, key);
    if (!names)
        g_hash_table_insert(probed->members->by_owner, key, names = g_hash_table_new(NULL, NULL));
    g_hash_table_add(names, (void *)object->name);
    if (pool_of(probed, object))
        LIVES_SEND(probed, call->event, WIRE_PARENT, call->event->stack, NULL, object->name,
                   object->parent);
}

void members_remove(struct probed *probed, const struct probed_object *object)
{
    if (!type_has(type_of(probed, object), PROBE_CLEAR))
        return;
    void *key = key_of(object->type, object->parent);
    GHashTable *names = g_hash_table_lookup(probed->members->by_owner, key);
    if (names && g_hash_table_remove(names, (void *)object->name) && !g_hash_table_size(names))
        g_hash_table_remove(probed->members->by_owner, key);
}

static void count_in_pile(struct probed *probed, uint64_t name)
{
    const struct object *object = named_find(&probed->process->objects->live, name);
    if (!object)
        return;
    struct pile *pile = map_insert(&probed->members->piles, (uintptr_t)object->site);
    pile->count = pile->clearing == probed->members->clearings ? pile->count + 1 : 1;
    pile->clearing = probed->members->clearings;
    pile->most = MAX(pile->most, pile->count);
}

/* Takes over the list of names. */
static void end_all(struct probed *probed, GList *names, const struct event *cause, bool is_pooled)
{
    probed->members->clearings++;
    for (const GList *link = names; link; link = link->next) {
        struct probed_object *object = map_find(&probed->objects, (uintptr_t)link->data);
        if (!object)
            continue;
        if (!is_pooled)
            count_in_pile(probed, object->name);
        lives_end(probed, object, cause, cause ? cause->stack : 0);
    }
    g_list_free(names);
}

static GList *names_of_type(const struct probed *probed, const struct probe_type *type)
{
    GList *names = NULL;
    MAP_EACH (struct probed_object, object, &probed->objects)
        if (object->is_live && object->type == type->number)
            names = g_list_prepend(names, (void *)object->name);
    return names;
}

void members_clear(struct probed *probed, const struct probed_call *call)
{
    GHashTable *owned =
        g_hash_table_lookup(probed->members->by_owner, key_of(call->type->number, call->value));
    /* Pools are meant to be emptied at once. */
    bool is_pooled = call->value && map_find(&probed->objects, call->value);
    if (call->rule->is_for_all)
        end_all(probed, names_of_type(probed, call->type), call->event, false);
    else if (owned)
        end_all(probed, g_hash_table_get_keys(owned), call->event, is_pooled);
}

void members_finish(struct probed *probed)
{
    const GPtrArray *types = probed->probes->set->types;
    for (unsigned i = 0; i < types->len; i++)
        if (((const struct probe_type *)types->pdata[i])->may_remain)
            end_all(probed, names_of_type(probed, types->pdata[i]), NULL, false);
    struct run *run = probed->probes->run;
    MAP_EACH (struct pile, pile, &probed->members->piles) {
        const struct object_site *site = (const void *)pile->site;
        if (pile->most >= FEWEST_TO_NOTE)
            sql_insert_pile(run->record, probed->process->id, stacks_keep(run->stacks, site->stack),
                            site->type, site->tag, pile->most);
    }
}
