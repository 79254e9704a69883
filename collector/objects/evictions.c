/* Looks for a cycle when a table is freed: its unload function may then release all evidence. */
#include "objects/evictions.h"

#include "blocks/blocks.h"
#include "objects/ledger.h"
#include "objects/sites.h"
#include "state/misuses.h"

enum { MOST_MEMBERS = 1024 };

/* Finding them reads every block, so one table's evictions share them. */
struct data_owners {
    GHashTable *names; /* an address in a resource's data to the resource's name */
    stack_id stack;
    int64_t last_object;
};

void data_owners_free(struct data_owners *owners)
{
    if (owners)
        g_hash_table_unref(owners->names);
    g_free(owners);
}

static void add_fields(const struct holder_memory *memory, void *context)
{
    struct objects *objects = context;
    GHashTable *names = objects->data_owners->names;
    void *owner = g_hash_table_lookup(names, GSIZE_TO_POINTER(memory->start));
    if (!owner)
        return;
    address_set_find(&objects->addresses, memory->start, memory->bytes, objects->found);
    for (guint i = 0; i < objects->found->len; i++)
        g_hash_table_insert(names, GSIZE_TO_POINTER(g_array_index(objects->found, uint64_t, i)),
                            owner);
}

static void find_data_owners(struct objects *objects, stack_id stack)
{
    struct data_owners *owners = objects->data_owners;
    if (owners && owners->stack == stack && owners->last_object == objects->run->last.object)
        return;
    data_owners_free(owners);
    owners = objects->data_owners = g_new(struct data_owners, 1);
    *owners = (struct data_owners){g_hash_table_new(NULL, NULL), stack, objects->run->last.object};
    MAP_EACH (struct named, entry, &objects->live) {
        const struct object *object = entry->value;
        if (object->extra->data)
            g_hash_table_insert(owners->names, GSIZE_TO_POINTER(object->extra->data),
                                GSIZE_TO_POINTER(object->name));
    }
    if (!address_set_is_empty(&objects->addresses))
        blocks_each(objects->process->blocks, add_fields, objects);
}

static struct object *owner_of(const struct objects *objects, const struct holder *holder)
{
    if (!holder || holder->died)
        return NULL;
    if (holder->is_object)
        return holder->object;
    void *name = g_hash_table_lookup(objects->data_owners->names, GSIZE_TO_POINTER(holder->name));
    return name ? named_find(&objects->live, GPOINTER_TO_SIZE(name)) : NULL;
}

/* Adds who holds `object`. False if something other than a live object's handle does. */
static bool add_holders(const struct objects *objects, GPtrArray *members, GHashTable *seen,
                        struct object *object, const struct reference **latest)
{
    const struct reference *held = *reference_list(object, PAIRED_BY_HANDLE);
    if (!held || object->kept || *reference_list(object, PAIRED_BY_NOTHING))
        return false;
    for (; held; held = reference_after(objects, held->of_object)) {
        struct object *holder = owner_of(objects, held->holder);
        if (!holder || holder->ended || held->pairing != PAIRED_BY_HANDLE || held->site->kept)
            return false;
        if (!*latest || held->serial > (*latest)->serial)
            *latest = held;
        if (g_hash_table_add(seen, holder))
            g_ptr_array_add(members, holder);
    }
    return true;
}

void eviction_judge(struct objects *objects, struct object *object, stack_id stack)
{
    const struct reference *first = *reference_list(object, PAIRED_BY_HANDLE);
    if (!first || first->pairing != PAIRED_BY_HANDLE || !first->holder)
        return;
    find_data_owners(objects, stack);
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const struct reference *latest = NULL;
    bool is_closed = add_holders(objects, members, seen, object, &latest);
    for (unsigned i = 0; is_closed && i < members->len; i++)
        is_closed =
            i < MOST_MEMBERS && add_holders(objects, members, seen, members->pdata[i], &latest);
    if (!is_closed || !g_hash_table_contains(seen, object))
        return;
    for (unsigned i = 0; i < members->len; i++) {
        const struct object *member = members->pdata[i];
        struct misuse misuse = {MISUSE_EVICTED_CYCLE,
                                latest->object->site->type,
                                .stack = latest->site->stack,
                                .ended_stack = stack,
                                .origin_stack = member->site->stack,
                                .bytes = member->bytes + member->extra->gpu_bytes};
        misuses_add(objects->process->misuses, &misuse);
    }
}
