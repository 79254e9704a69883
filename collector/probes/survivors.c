/* Tells what a library keeps for itself from what the program has leaked. */
#include "probes/survivors.h"

#include "blocks/blocks.h"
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

static void drop_the_doubted(struct probed *probed)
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

static void add_block(const struct holder_memory *memory, void *blocks)
{
    if (!memory->pool)
        ranges_add(blocks, memory->start, memory->start + memory->bytes, memory->allocated);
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
        if (survivors->memory && !survivors->blocks) {
            survivors->blocks = ranges_new();
            blocks_each(probed->process->blocks, add_block, survivors->blocks);
            ranges_sort(survivors->blocks);
        }
        const struct range *block =
            survivors->blocks ? ranges_find(survivors->blocks, survivor->object->value) : NULL;
        /* In the program's own pool, the rest of the block is other objects. */
        if (!block || !survivor->object->is_dynamic)
            continue;
        survivor->block = *block;
        survivor->root_module =
            survivors->memory->root_module(survivors->memory->context, block->low);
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
    if (!survivors->memory)
        return survivor->origin.depth && !object->was_touched &&
               (alike == 1 || !type_of(probed, object)->is_exact);
    return (alike == 1 || !object->was_touched || was_given_back(survivor)) &&
           is_reached_by_library(survivors, survivor);
}

static void count_pointer(uint64_t word, void *survivors)
{
    struct survivor *survivor = survivor_named(survivors, word);
    if (survivor)
        survivor->pointers++;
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
    if (!may_have_piles || !survivors->blocks)
        return;
    for (unsigned i = 0; i < survivors->blocks->len; i++)
        survivors_read(survivors, g_array_index(survivors->blocks, struct range, i), count_pointer,
                       survivors);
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

void probed_judge(struct probed *probed, const struct probed_memory *memory)
{
    if (probed->was_judged)
        return;
    probed->was_judged = true;
    drop_the_doubted(probed);
    struct survivors survivors = {probed, memory,
                                  g_array_new(false, false, sizeof(struct survivor)),
                                  g_hash_table_new(NULL, NULL), NULL};
    g_array_set_clear_func(survivors.all, clear_survivor);
    gather(&survivors);
    find_kept(&survivors);
    survivors_find_holders(&survivors);
    excuse_unsure(&survivors);
    survivors_announce(&survivors);
    g_array_unref(survivors.all);
    g_hash_table_unref(survivors.by_value);
    g_clear_pointer(&survivors.blocks, g_array_unref);
}
