/* The invariants of the object model: objects, references, holders and their counts agree. */
#include "objects/ledger.h"
#include "objects/sites.h"

struct census {
    const struct objects *objects;
    GHashTable *references; /* all that were found through their objects */
    GHashTable *by_site;    /* how many of them each site took */
};

/* A list's first element is found from its owner, and any other from the one before it. */
#define IS_LINKED(item, list, first)                                                         \
    ((item)->list.previous                                                                   \
         ? reference_after(objects, reference_before(objects, (item)->list)->list) == (item) \
         : (first) == (item))

static const char *reference_flaw(const struct objects *objects, const struct reference *reference)
{
    const struct holder *holder = reference->holder;
    if (reference->count == 0)
        return "a reference that was given back is still listed";
    uint64_t pair = reference->extra->pair;
    bool is_named = holder && named_find(&objects->holders, holder->name) == holder;
    if (pair ? !IS_LINKED(reference, extra->of_pair, named_find(&objects->pairs, pair))
             : reference->pairing == PAIRED_BY_HOLDER && (!is_named || holder->is_indexed))
        return "a release cannot find its reference";
    if (holder && !IS_LINKED(reference, of_holder, holder->first))
        return "a reference is not among those of its holder";
    if (holder && !holder->died && !holder->is_lifted && !is_named)
        return "a live holder cannot be found by its name";
    return NULL;
}

static const char *object_flaw(struct census *census, const struct object *object)
{
    const struct objects *objects = census->objects;
    uint64_t count = 0;
    for (size_t list = 0; list < G_N_ELEMENTS(object->held); list++) {
        for (struct reference *held = object->held[list]; held;
             held = reference_after(objects, held->of_object)) {
            if (held->object != object || !IS_LINKED(held, of_object, object->held[list]) ||
                !g_hash_table_add(census->references, held))
                return "an object's list of references is broken";
            const char *flaw = reference_flaw(objects, held);
            if (flaw)
                return flaw;
            count += held->count;
            gsize of_site = GPOINTER_TO_SIZE(g_hash_table_lookup(census->by_site, held->site));
            g_hash_table_insert(census->by_site, held->site,
                                GSIZE_TO_POINTER(of_site + held->count));
        }
    }
    return count == object->references ? NULL : "an object's count is not that of its references";
}

static const char *names_flaw(struct census *census, const struct map *map, bool have_ended)
{
    const char *flaw = map_flaw(map);
    MAP_EACH (struct named, entry, map) {
        for (const struct object *object = entry->value; object && !flaw;
             object = object->extra->older)
            flaw = object->name != entry->key || object->ended != have_ended
                       ? "an object is listed under a wrong name or state"
                       : object_flaw(census, object);
    }
    return flaw;
}

/* What holders, releases and sites know of is what the objects have. */
static const char *census_flaw(const struct census *census)
{
    const struct objects *objects = census->objects;
    MAP_EACH (struct named, entry, &objects->holders) {
        const struct holder *holder = entry->value;
        if (holder->name != entry->key || holder->died || !holder->first)
            return "a holder is listed that is dead, empty or of another name";
        for (const struct reference *held = holder->first; held;
             held = reference_after(objects, held->of_holder))
            if (!g_hash_table_contains(census->references, held) || held->holder != holder)
                return "a holder has a reference that no object has";
    }
    MAP_EACH (struct named, entry, &objects->pairs)
        if (!g_hash_table_contains(census->references, entry->value))
            return "a release would find a reference that no object has";
    GHashTableIter sites;
    g_hash_table_iter_init(&sites, census->by_site);
    for (void *site, *count; g_hash_table_iter_next(&sites, &site, &count);)
        if (((const struct object_site *)site)->live.count != GPOINTER_TO_SIZE(count))
            return "a site's count is not that of its references";
    return NULL;
}

const char *objects_flaw(const struct objects *objects)
{
    g_autoptr(GHashTable) references = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_site = g_hash_table_new(NULL, NULL);
    struct census census = {objects, references, by_site};
    const char *flaw = map_flaw(&objects->holders) ?: map_flaw(&objects->pairs);
    flaw = flaw ?: names_flaw(&census, &objects->live, false);
    flaw = flaw ?: names_flaw(&census, &objects->lingering, true);
    return flaw ?: census_flaw(&census);
}
