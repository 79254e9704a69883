/*
 * Finds which survivors hold which. A library does not say, but its memory shows who points to an
 * object. Some pointers are weak, as from a child to its parent, so counts and parents decide where
 * a leak starts.
 */
#include "probes/survivors.h"

enum { WORDS_AT_ONCE = 4096, LARGEST_BLOCK_READ = 1 << 20 };

struct search {
    struct survivors *survivors;
    struct survivor *from;
    GHashTable *owners; /* from a block's start to the survivor that lies in it, or led to it */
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
    struct survivor *target = survivor_named(search->survivors, word);
    const struct range *block = target ? NULL : ranges_find(search->survivors->blocks, word);
    struct survivor *owner = block ? g_hash_table_lookup(search->owners, (void *)block->low) : NULL;
    /* A library may link its private objects through a field in their middle. */
    if (owner && owner->block.low == block->low && !owner->object->was_touched && !owner->pointers)
        target = owner;
    if (target) {
        add_pointer(search->from, target);
    } else if (block && !owner && may_belong(search, block)) {
        g_hash_table_insert(search->owners, (void *)block->low, search->from);
        g_ptr_array_add(search->from->blocks, (void *)block);
    }
}

/* What lies between objects, such as a list, is taken to belong to the first that reaches it. */
static void find_pointers(struct survivors *survivors)
{
    g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < survivors->all->len; i++) {
        struct survivor *survivor = survivor_at(survivors, i);
        g_hash_table_insert(owners, (void *)survivor->block.low, survivor);
    }
    for (unsigned i = 0; i < survivors->all->len; i++) {
        struct search search = {survivors, survivor_at(survivors, i), owners};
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

static bool is_sure_root(const struct survivor *survivor)
{
    return survivor->is_kept || survivor->object->references > survivor->pointers;
}

static bool may_be_held(const struct survivor *target, const struct survivor *root)
{
    /* One made just like the root is a leak like it, which a dangling pointer happens to hit. */
    const struct probed_object *object = target->object;
    if (object->born == root->object->born && !object->parent && !object->was_taken)
        return false;
    /* An earlier root that could not reach this one was only a guess. */
    return !target->is_reached || (target != root && !target->holder && !is_sure_root(target));
}

static void reach_from(struct survivor *root)
{
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    g_ptr_array_add(reached, root);
    root->is_reached = true;
    for (unsigned i = 0; i < reached->len; i++) {
        struct survivor *holder = reached->pdata[i];
        for (unsigned k = 0; holder->targets && k < holder->targets->len; k++) {
            struct survivor *target = holder->targets->pdata[k];
            if (!may_be_held(target, root))
                continue;
            if (!target->is_reached)
                g_ptr_array_add(reached, target);
            target->is_reached = true;
            target->holder = holder;
        }
    }
}

static void name_leaks(struct survivors *survivors)
{
    for (unsigned i = 0; i < survivors->all->len; i++) {
        struct survivor *first = survivor_at(survivors, i), *root = first;
        while (root->holder && !root->leak)
            root = root->holder;
        for (struct survivor *at = first; at && !at->leak; at = at->holder)
            at->leak = root->leak ?: root;
    }
}

/* The likeliest start of a leak has no parent, and was made closest to the user's own code. */
static int likeliest_root_first(const void *left, const void *right, void *survivors)
{
    const struct survivor *a = *(struct survivor *const *)left;
    const struct survivor *b = *(struct survivor *const *)right;
    const int64_t differences[] = {
        (parent_of(survivors, a) != NULL) - (parent_of(survivors, b) != NULL),
        (b->object->user_surplus > 0) - (a->object->user_surplus > 0),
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
        survivor->is_reached = is_sure_root(survivor);
        g_ptr_array_add(survivor->is_reached ? sure : others, survivor);
    }
    g_ptr_array_sort_with_data(sure, likeliest_root_first, survivors);
    g_ptr_array_sort_with_data(others, likeliest_root_first, survivors);
    for (unsigned i = 0; i < sure->len; i++)
        reach_from(sure->pdata[i]);
    for (unsigned i = 0; i < others->len; i++)
        if (!((struct survivor *)others->pdata[i])->is_reached)
            reach_from(others->pdata[i]);
    name_leaks(survivors);
}
