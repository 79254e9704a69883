/*
 * Finds which survivors hold which. A library does not say, but its memory shows who points to an
 * object. Some pointers are weak, as from a child to its parent, so counts and parents decide where
 * a leak starts.
 */
#include "probes/survivors.h"

static void add_pointer(struct survivor *from, struct survivor *to)
{
    if (from == to || from->object->parent == to->object->value)
        return;
    if (!from->targets)
        from->targets = g_ptr_array_new();
    g_ptr_array_add(from->targets, to);
    to->pointers++;
}

static stack_id stack_of(const struct graph *graph, uint32_t node)
{
    return graph_site(graph, graph->nodes[node].site)->stack;
}

/* What a library made for itself, and still keeps, is no part of a leak that points at it. */
static bool is_part_of(const struct survivors *survivors, const struct survivor *owner,
                       uint32_t node)
{
    const struct ownership *ownership = survivors->ownership;
    return ownership->parts[node].is_object || owner->is_kept ||
           !ownership_root_module(ownership, node) ||
           !origin_of(survivors->probed->probes, stack_of(ownership->graph, node)).is_internal;
}

static void find_pointers(struct survivors *survivors)
{
    const struct graph *graph = survivors->ownership->graph;
    g_autoptr(GHashTable) by_block = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < survivors->all->len; i++)
        if (survivor_at(survivors, i)->block)
            g_hash_table_insert(by_block, (void *)survivor_at(survivors, i)->block,
                                survivor_at(survivors, i));
    for (uint32_t node = 0; node < graph->count; node++) {
        uint32_t owner = survivors->ownership->parts[node].owner;
        struct survivor *from =
            owner ? g_hash_table_lookup(by_block, &graph->nodes[owner - 1]) : NULL;
        if (!from || !is_part_of(survivors, from, node))
            continue;
        from->blocks = from->blocks ?: g_ptr_array_new();
        g_ptr_array_add(from->blocks, &graph->nodes[node]);
        GRAPH_EACH_EDGE (edge, graph, node) {
            struct survivor *target = survivor_named(survivors, graph_edge_address(graph, edge));
            struct survivor *around = g_hash_table_lookup(by_block, &graph->nodes[edge->target]);
            /* A library may link its private objects through a field in their middle. */
            if (!target && around && !around->object->was_touched && !around->pointers)
                target = around;
            if (target)
                add_pointer(from, target);
        }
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
    if (survivors->ownership)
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
