/* Tells what a library keeps for itself from what the program has leaked. */
#include "probes/survivors.h"

#include "probes/counted.h"
#include "probes/coverage.h"
#include "probes/lives.h"

/* Besides those in the heap: one in the library's variable, and one that we may not see. */
enum { REFERENCES_OUTSIDE_HEAP = 2 };

static bool is_counted(const struct probed *probed, const struct probed_object *object)
{
    return type_of(probed, object)->model == MODEL_COUNTED;
}

/* Where releases may have gone unseen, a survivor proves nothing. The run has a gap for that. */
static bool can_be_judged(const struct probed *probed, const struct probed_object *object)
{
    const struct type_state *state = &probed->probes->types[object->type];
    return !state->is_unsound && (!state->is_inlined || (state->has_counts && object->has_block));
}

void probed_drop_the_doubted(struct probed *probed)
{
    coverage_check_types(probed->probes);
    g_autoptr(GArray) names = g_array_new(false, false, sizeof(uint64_t));
    MAP_EACH (struct probed_object, object, &probed->objects)
        g_array_append_vals(names, &object->name, object->is_live);
    for (unsigned i = 0; i < names->len; i++) {
        struct probed_object *object =
            map_find(&probed->objects, g_array_index(names, uint64_t, i));
        if (!can_be_judged(probed, object))
            lives_end(probed, object, NULL, 0);
        else if (object->is_doubted || counted_was_freed(probed, object))
            counted_give_up(probed, object, NULL);
    }
}

GArray *probed_addresses(const struct probed *probed)
{
    GArray *addresses = g_array_new(false, false, sizeof(uint64_t));
    MAP_EACH (struct probed_object, object, &probed->objects)
        if (object->is_live && object->name == object->value && is_counted(probed, object))
            g_array_append_val(addresses, object->value);
    return addresses;
}

static void gather(struct survivors *survivors)
{
    struct probed *probed = survivors->probed;
    MAP_EACH (struct probed_object, object, &probed->objects) {
        struct survivor survivor = {.object = object};
        if (!object->is_live)
            continue;
        survivor.origin = origin_of(probed->probes, object->born);
        g_array_append_val(survivors->all, survivor);
    }
    for (unsigned i = 0; i < survivors->all->len; i++) {
        struct survivor *survivor = survivor_at(survivors, i);
        if (!is_counted(probed, survivor->object))
            continue;
        g_hash_table_insert(survivors->by_value, (void *)survivor->object->value, survivor);
        const struct ownership *ownership = survivors->ownership;
        uint32_t node = ownership ? graph_find(ownership->graph, survivor->object->value) : NO_NODE;
        /* In the program's own pool, the rest of the block is other objects. */
        if (node == NO_NODE || ownership->graph->nodes[node].site < FIRST_OWN_SITE ||
            !survivor->object->is_dynamic)
            continue;
        survivor->block = &ownership->graph->nodes[node];
        survivor->root_module = ownership_root_module(ownership, node);
    }
}

static bool is_reached_by_library(const struct survivors *survivors,
                                  const struct survivor *survivor)
{
    const char *module = survivor->root_module;
    const struct probed_module *root =
        module ? origins_module(survivors->probed->probes, module) : NULL;
    return root && (root->is_system || root->is_internal) && !root->is_runtime && !root->is_weak;
}

/* The program made it itself, so its takes and releases are known to balance. */
static bool was_given_back(const struct survivor *survivor)
{
    const struct probed_object *object = survivor->object;
    return survivor->origin.has_user && !survivor->origin.depth && object->user_surplus <= 0 &&
           !object->first_references;
}

/* A library sets each of its things up once, whereas a leak tends to come again. */
static bool seems_kept(const struct survivors *survivors, const struct survivor *survivor,
                       unsigned alike)
{
    const struct probed *probed = survivors->probed;
    const struct probed_object *object = survivor->object;
    if (!is_counted(probed, object))
        return survivor->origin.is_internal || !survivor->origin.has_user ||
               (survivor->origin.depth && alike == 1);
    /* A static object's first reference is not meant to come back. */
    if (!object->is_dynamic && object->references <= object->first_references &&
        !probed->probes->types[object->type].is_pooled)
        return true;
    if (survivor->origin.is_internal)
        return true;
    if (!survivors->ownership)
        return survivor->origin.depth && !object->was_touched &&
               (alike == 1 || !type_of(probed, object)->is_exact);
    return (alike == 1 || !object->was_touched || was_given_back(survivor)) &&
           is_reached_by_library(survivors, survivor);
}

static void count_pointer(struct survivors *survivors, uint32_t target, uint64_t address)
{
    struct survivor *survivor =
        survivors->ownership->parts[target].is_object ? survivor_named(survivors, address) : NULL;
    if (survivor)
        survivor->pointers++;
}

static void count_pointers_in_heap(struct survivors *survivors)
{
    const struct graph *graph = survivors->ownership->graph;
    for (uint32_t node = 0; node < graph->count; node++) {
        GRAPH_EACH_EDGE (edge, graph, node)
            count_pointer(survivors, edge->target, graph_edge_address(graph, edge));
    }
    for (unsigned i = 0; i < graph->root_pointers->len; i++) {
        struct root_pointer pointer = g_array_index(graph->root_pointers, struct root_pointer, i);
        if (graph_root(graph, pointer.root)->stack) /* a mapping of the program's, such as a pool */
            count_pointer(survivors, pointer.target, pointer.value);
    }
}

/* Even on a library's own object, references that nothing points at have been leaked. */
static void find_piles(struct survivors *survivors)
{
    bool may_have_piles = false;
    for (unsigned i = 0; i < survivors->all->len; i++) {
        const struct survivor *survivor = survivor_at(survivors, i);
        may_have_piles |=
            survivor->is_kept && survivor->object->references > REFERENCES_OUTSIDE_HEAP;
    }
    if (!may_have_piles || !survivors->ownership)
        return;
    count_pointers_in_heap(survivors);
    for (unsigned i = 0; i < survivors->all->len; i++) {
        struct survivor *survivor = survivor_at(survivors, i);
        const struct probed_object *object = survivor->object;
        uint32_t explained =
            survivor->pointers + MAX(object->first_references, REFERENCES_OUTSIDE_HEAP);
        survivor->has_pile |= survivor->is_kept && object->references > explained;
        survivor->is_kept &= !survivor->has_pile;
        survivor->pointers = 0;
    }
}

static void find_kept(struct survivors *survivors)
{
    g_autoptr(GHashTable) alike = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < survivors->all->len; i++) {
        void *born = GUINT_TO_POINTER(survivor_at(survivors, i)->object->born);
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(alike, born));
        g_hash_table_insert(alike, born, GUINT_TO_POINTER(count + 1));
    }
    for (unsigned i = 0; i < survivors->all->len; i++) {
        struct survivor *survivor = survivor_at(survivors, i);
        void *count = g_hash_table_lookup(alike, GUINT_TO_POINTER(survivor->object->born));
        bool is_kept = seems_kept(survivors, survivor, GPOINTER_TO_UINT(count));
        survivor->is_kept = is_kept && survivor->object->user_surplus <= 0;
        survivor->has_pile = is_kept && !survivor->is_kept && survivor->origin.depth;
    }
    find_piles(survivors);
}

static void clear_survivor(void *pointer)
{
    struct survivor *survivor = pointer;
    g_clear_pointer(&survivor->targets, g_ptr_array_unref);
    g_clear_pointer(&survivor->blocks, g_ptr_array_unref);
}

/* Where a library changes counts unseen, only what the program failed to release is sure. */
static void excuse_unsure(struct survivors *survivors)
{
    for (unsigned i = 0; i < survivors->all->len; i++) {
        struct survivor *survivor = survivor_at(survivors, i);
        survivor->is_kept |= !survivor->holder && was_given_back(survivor) &&
                             !type_of(survivors->probed, survivor->object)->is_exact;
    }
}

void probed_judge(struct probed *probed, const struct ownership *ownership)
{
    if (probed->was_judged)
        return;
    probed->was_judged = true;
    probed_drop_the_doubted(probed);
    struct survivors survivors = {probed, ownership,
                                  g_array_new(false, false, sizeof(struct survivor)),
                                  g_hash_table_new(NULL, NULL)};
    g_array_set_clear_func(survivors.all, clear_survivor);
    gather(&survivors);
    find_kept(&survivors);
    survivors_find_holders(&survivors);
    excuse_unsure(&survivors);
    survivors_announce(&survivors);
    g_array_unref(survivors.all);
    g_hash_table_unref(survivors.by_value);
}
