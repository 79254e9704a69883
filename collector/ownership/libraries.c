/* Tells what a library keeps for itself from what the program has leaked. */
#include "ownership/model.h"

/* Besides those in the heap: one in the library's variable, and one that we may not see. */
enum { REFERENCES_OUTSIDE_HEAP = 2 };

static bool is_reached_by_library(const struct ownership *ownership,
                                  const struct survivor *survivor)
{
    const char *module =
        survivor->block
            ? root_module(ownership, (uint32_t)(survivor->block - ownership->graph->nodes))
            : NULL;
    const struct probed_module *root =
        module ? origins_module(ownership->probed->probes, module) : NULL;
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
static bool seems_kept(const struct ownership *ownership, const struct survivor *survivor,
                       unsigned alike)
{
    const struct probed *probed = ownership->probed;
    const struct probed_object *object = survivor->object;
    if (!survivor_is_counted(ownership, survivor))
        return survivor->origin.is_internal || !survivor->origin.has_user ||
               (survivor->origin.depth && alike == 1);
    /* A static object's first reference is not meant to come back. */
    if (!object->is_dynamic && object->references <= object->first_references &&
        !probed->probes->types[object->type].is_pooled)
        return true;
    if (survivor->origin.is_internal)
        return true;
    if (!ownership->graph)
        return survivor->origin.depth && !object->was_touched &&
               (alike == 1 || !type_of(probed, object)->is_exact);
    return (alike == 1 || !object->was_touched || was_given_back(survivor)) &&
           is_reached_by_library(ownership, survivor);
}

/* Even on a library's own object, references that nothing points at have been leaked. */
static void find_piles(struct ownership *ownership)
{
    bool may_have_piles = false;
    EACH_SURVIVOR (survivor, ownership) {
        may_have_piles |=
            survivor->is_kept && survivor->object->references > REFERENCES_OUTSIDE_HEAP;
    }
    if (!may_have_piles || !ownership->graph)
        return;
    pointers_count_all(ownership);
    EACH_SURVIVOR (survivor, ownership) {
        const struct probed_object *object = survivor->object;
        uint32_t explained =
            survivor->pointers + MAX(object->first_references, REFERENCES_OUTSIDE_HEAP);
        survivor->has_pile |= survivor->is_kept && object->references > explained;
        survivor->is_kept &= !survivor->has_pile;
        survivor->pointers = 0;
    }
}

/* Whatever else leads to them too, such as a stale pointer in a library's tables. */
static GHashTable *blocks_of_other_threads(const struct graph *graph)
{
    GHashTable *blocks = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; graph && i < graph->root_pointers->len; i++) {
        struct root_pointer pointer = g_array_index(graph->root_pointers, struct root_pointer, i);
        const struct root *root = graph_root(graph, pointer.root);
        if (root->kind == ROOT_THREAD && root->name)
            g_hash_table_add(blocks, &graph->nodes[pointer.target]);
    }
    return blocks;
}

/* Not for what a library's thread made: once idle, it still has stale pointers to its results. */
static bool is_with_other_thread(GHashTable *of_threads, const struct survivor *survivor)
{
    return survivor->origin.has_user && g_hash_table_contains(of_threads, survivor->block) &&
           survivor->object->references == 1;
}

/* If another object of the same stack was dropped, the pointers to these are likely stale. */
static void find_in_use(struct ownership *ownership)
{
    g_autoptr(GHashTable) dropped = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) of_threads = blocks_of_other_threads(ownership->graph);
    EACH_SURVIVOR (survivor, ownership) {
        survivor->is_in_use = !survivor->is_kept && is_with_other_thread(of_threads, survivor);
        if (!survivor->is_kept && !survivor->is_in_use)
            g_hash_table_add(dropped, GUINT_TO_POINTER(survivor->object->born));
    }
    EACH_SURVIVOR (survivor, ownership) {
        survivor->is_in_use &=
            !g_hash_table_contains(dropped, GUINT_TO_POINTER(survivor->object->born));
        survivor->is_kept |= survivor->is_in_use;
    }
}

void libraries_find_kept(struct ownership *ownership)
{
    g_autoptr(GHashTable) alike = g_hash_table_new(NULL, NULL);
    EACH_SURVIVOR (survivor, ownership) {
        void *born = GUINT_TO_POINTER(survivor->object->born);
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(alike, born));
        g_hash_table_insert(alike, born, GUINT_TO_POINTER(count + 1));
    }
    EACH_SURVIVOR (survivor, ownership) {
        void *count = g_hash_table_lookup(alike, GUINT_TO_POINTER(survivor->object->born));
        bool is_kept = seems_kept(ownership, survivor, GPOINTER_TO_UINT(count));
        survivor->is_kept = is_kept && survivor->object->user_surplus <= 0;
        survivor->has_pile = is_kept && !survivor->is_kept && survivor->origin.depth;
    }
    find_piles(ownership);
    find_in_use(ownership);
}

/* Its other releases may be unseen too, unless it is lost or its count was seen to pile up. */
static bool may_be_released_unseen(const struct ownership *ownership,
                                   const struct survivor *survivor)
{
    const struct probed_object *object = survivor->object;
    bool is_lost =
        survivor->block && !ownership->reach->root[survivor->block - ownership->graph->nodes];
    return ownership->probed->probes->types[object->type].is_disputed && !is_lost &&
           object->references < object->first_references + SMALLEST_PILE;
}

/* Where a library changes counts unseen, only what the program failed to release is sure. */
void libraries_excuse_unsure(struct ownership *ownership)
{
    EACH_SURVIVOR (survivor, ownership) {
        survivor->is_kept |= !survivor->holder && was_given_back(survivor) &&
                             !type_of(ownership->probed, survivor->object)->is_exact;
        survivor->is_kept |= !survivor->holder && may_be_released_unseen(ownership, survivor);
    }
}
