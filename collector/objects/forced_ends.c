/* An object joins the retained ones once all references on it are found to come from among them. */
#include "objects/forced_ends.h"

#include "blocks/blocks.h"
#include "objects/assets.h"
#include "objects/forced_ends.sql.h"
#include "objects/sites.h"

/* A teardown may force every object of a large graph, and each must then cost little. */
enum { MOST_REFERENCES = 4096 };

struct forced_holding {
    int64_t id, site;
    char *key;
    uint64_t bytes;
};

struct search {
    struct objects *objects;
    GPtrArray *retained;
    GHashTable *inner_references; /* by object */
    unsigned allowance;
};

static void follow_holder(struct search *search, uint64_t name)
{
    const struct holder *holder = named_find(&search->objects->holders, name);
    for (const struct reference *reference = holder ? holder->first : NULL;
         reference && search->allowance;
         reference = reference_after(search->objects, reference->of_holder)) {
        struct object *held = reference->object;
        size_t inner = GPOINTER_TO_SIZE(g_hash_table_lookup(search->inner_references, held));
        g_hash_table_insert(search->inner_references, held,
                            GSIZE_TO_POINTER(inner += reference->count));
        if (inner == held->references && held != search->retained->pdata[0] && !held->kept)
            g_ptr_array_add(search->retained, held);
        search->allowance--;
    }
}

static void follow_fields(struct search *search, uint64_t start)
{
    struct objects *objects = search->objects;
    const struct block_table *table = &objects->process->blocks->heap.table;
    const struct block *block = start ? map_find(&table->blocks, start) : NULL;
    if (!block || block->state != BLOCK_LIVE || address_set_is_empty(&objects->addresses))
        return;
    address_set_find(&objects->addresses, start, block_bytes(table, block), objects->found);
    for (guint i = 0; i < objects->found->len; i++)
        follow_holder(search, g_array_index(objects->found, uint64_t, i));
}

static GArray *holdings_of(const struct objects *objects, const struct object *object)
{
    return object->was_forced ? g_hash_table_lookup(objects->forced_ends, object) : NULL;
}

static void clear_holding(void *holding)
{
    g_free(((struct forced_holding *)holding)->key);
}

/* One that was forced earlier brings what it had kept. */
static void add_holdings(const struct objects *objects, const struct object *held, GArray *all)
{
    struct forced_holding own = {held->id, held->site->id, g_strdup(asset_key(held->extra->asset)),
                                 held->bytes + held->extra->gpu_bytes};
    g_array_append_val(all, own);
    const GArray *earlier = holdings_of(objects, held);
    for (guint i = 0; earlier && i < earlier->len && all->len < MOST_REFERENCES; i++) {
        own = g_array_index(earlier, struct forced_holding, i);
        own.key = g_strdup(own.key);
        g_array_append_val(all, own);
    }
}

void forced_end_note(struct objects *objects, struct object *object)
{
    g_autoptr(GPtrArray) retained = g_ptr_array_new();
    g_autoptr(GHashTable) inner_references = g_hash_table_new(NULL, NULL);
    struct search search = {objects, retained, inner_references, MOST_REFERENCES};
    g_ptr_array_add(retained, object);
    for (guint i = 0; i < retained->len; i++) {
        const struct object *holder = retained->pdata[i];
        if (holder->ended)
            continue;
        const struct holder *itself = named_find(&objects->holders, holder->name);
        if (itself && itself->is_object)
            follow_holder(&search, holder->name);
        follow_fields(&search, holder->extra->data ?: holder->name);
    }
    if (retained->len == 1)
        return;
    GArray *all = g_array_new(false, false, sizeof(struct forced_holding));
    g_array_set_clear_func(all, clear_holding);
    for (guint i = 1; i < retained->len; i++)
        add_holdings(objects, retained->pdata[i], all);
    object->was_forced = true;
    g_hash_table_insert(objects->forced_ends, object, all);
}

void forced_end_store(struct objects *objects, const struct object *object)
{
    const GArray *all = holdings_of(objects, object);
    for (guint i = 0; all && i < all->len; i++) {
        const struct forced_holding *held = &g_array_index(all, struct forced_holding, i);
        sql_add_holding(objects->run->record, object->id, held->id, held->site, held->key,
                        held->bytes);
    }
}

void forced_end_forget(struct objects *objects, struct object *object)
{
    if (!object->was_forced)
        return;
    if (object->stored)
        sql_delete_holdings(objects->run->record, object->id);
    g_hash_table_remove(objects->forced_ends, object);
    object->was_forced = false;
}
