/*
 * A library does not say who holds a reference, but its memory shows who points to an object. Some
 * pointers are weak, as from a child to its parent, so counts and parents decide where a leak
 * starts.
 */
#include "probes/survivors.h"

enum { WORDS_AT_ONCE = 4096, LARGEST_BLOCK_READ = 1 << 20 };

struct search {
    struct survivors *survivors;
    struct survivor *from;
    GHashTable *visited; /* blocks, by their start */
};

void survivors_read(const struct survivors *survivors, struct range block,
                    void (*visit)(uint64_t word, void *context), void *context)
{
    const struct probed_memory *memory = survivors->memory;
    /* Larger blocks hold pixels and samples rather than pointers. */
    uint64_t end = MIN(block.high, block.low + LARGEST_BLOCK_READ);
    uint64_t words[WORDS_AT_ONCE];
    for (uint64_t at = block.low; at + sizeof *words <= end; at += sizeof words) {
        size_t count = MIN(WORDS_AT_ONCE, (end - at) / sizeof *words);
        if (!memory->read(memory->context, at, words, count * sizeof *words))
            return;
        for (size_t i = 0; i < count; i++)
            if (words[i])
                visit(words[i], context);
    }
}

static void add_pointer(struct survivor *from, struct survivor *to)
{
    if (from == to || from->object->parent == to->object->value)
        return;
    if (!from->targets)
        from->targets = g_ptr_array_new();
    g_ptr_array_add(from->targets, to);
    to->pointers++;
}

/* What is reached by another way, or was made by a library for itself, is no part of the object. */
static bool may_belong(const struct search *search, const struct range *block)
{
    const struct survivors *survivors = search->survivors;
    const struct probed_memory *memory = survivors->memory;
    const char *module = memory->root_module(memory->context, block->low);
    if (!module)
        return true;
    return module == search->from->root_module &&
           (search->from->is_kept ||
            !origin_of(survivors->probed->probes, (stack_id)block->value).is_internal);
}

static void follow(uint64_t word, void *context)
{
    struct search *search = context;
    const struct survivors *survivors = search->survivors;
    struct survivor *target = survivor_named(survivors, word);
    const struct range *block = target ? NULL : ranges_find(survivors->blocks, word);
    if (target)
        add_pointer(search->from, target);
    if (block && may_belong(search, block) && g_hash_table_add(search->visited, (void *)block->low))
        g_ptr_array_add(search->from->blocks, (void *)block);
}

/* What lies between objects, such as a list, is taken to belong to the first that reaches it. */
static void find_pointers(struct survivors *survivors)
{
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < survivors->all->len; i++)
        g_hash_table_add(visited, (void *)survivor_at(survivors, i)->block.low);
    for (unsigned i = 0; i < survivors->all->len; i++) {
        struct search search = {survivors, survivor_at(survivors, i), visited};
        if (!search.from->block.low)
            continue;
        GPtrArray *blocks = search.from->blocks = g_ptr_array_new();
        g_ptr_array_add(blocks, &search.from->block);
        for (unsigned k = 0; k < blocks->len; k++)
            survivors_read(survivors, *(const struct range *)blocks->pdata[k], follow, &search);
    }
}

static struct survivor *parent_of(const struct survivors *survivors, const struct survivor *child)
{
    return survivor_named(survivors, child->object->parent);
}

static void reach_from(struct survivor *root)
{
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    g_ptr_array_add(reached, root);
    root->is_reached = true;
    root->leak = root;
    for (unsigned i = 0; i < reached->len; i++) {
        struct survivor *holder = reached->pdata[i];
        for (unsigned k = 0; holder->targets && k < holder->targets->len; k++) {
            struct survivor *target = holder->targets->pdata[k];
            if (target->is_reached)
                continue;
            target->is_reached = true;
            target->holder = holder;
            target->leak = root;
            g_ptr_array_add(reached, target);
        }
    }
}

/* The likeliest start of a leak has no parent, and was made closest to the user's own code. */
static int likeliest_root_first(const void *left, const void *right, void *survivors)
{
    const struct survivor *a = *(struct survivor *const *)left;
    const struct survivor *b = *(struct survivor *const *)right;
    const int64_t differences[] = {
        (parent_of(survivors, a) != NULL) - (parent_of(survivors, b) != NULL),
        b->origin.has_user - a->origin.has_user,
        a->origin.depth - b->origin.depth,
        (int64_t)a->object->born - b->object->born,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(differences); i++)
        if (differences[i])
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

void survivors_find_holders(struct survivors *survivors)
{
    if (survivors->blocks)
        find_pointers(survivors);
    g_autoptr(GPtrArray) sure = g_ptr_array_new();
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (unsigned i = 0; i < survivors->all->len; i++) {
        struct survivor *survivor = survivor_at(survivors, i);
        struct survivor *parent = parent_of(survivors, survivor);
        if (parent && !survivor->pointers)
            add_pointer(parent, survivor);
        survivor->is_reached =
            survivor->is_kept || survivor->object->references > survivor->pointers;
        g_ptr_array_add(survivor->is_reached ? sure : others, survivor);
    }
    g_ptr_array_sort_with_data(sure, likeliest_root_first, survivors);
    g_ptr_array_sort_with_data(others, likeliest_root_first, survivors);
    for (unsigned i = 0; i < sure->len; i++)
        reach_from(sure->pdata[i]);
    for (unsigned i = 0; i < others->len; i++)
        if (!((struct survivor *)others->pdata[i])->is_reached)
            reach_from(others->pdata[i]);
}
