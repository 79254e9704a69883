/*
 * Finds which survivors hold which. A library does not say, but its memory shows who points to an
 * object. Some pointers are weak, as from a child to its parent, so counts and parents decide where
 * a leak starts.
 */
#include "ownership/model.h"

static struct survivor *parent_of(const struct ownership *ownership, const struct survivor *child)
{
    return survivor_named(ownership, child->object->parent);
}

/* Its parts may be objects too, which no hooked call has touched. */
static bool is_sure_root(const struct survivor *survivor)
{
    uint32_t pointers = survivor->pointers ? survivor->pointers + survivor->own_pointers : 0;
    return survivor->is_kept || survivor->object->references > pointers;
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

static void name_leaks(struct ownership *ownership)
{
    EACH_SURVIVOR (first, ownership) {
        struct survivor *root = first;
        while (root->holder && !root->leak)
            root = root->holder;
        for (struct survivor *at = first; at && !at->leak; at = at->holder)
            at->leak = root->leak ?: root;
    }
}

/* What a leak holds may point back weakly, and so may its neighbours in a list of like objects. */
static void count_held_by_leaks(struct ownership *ownership)
{
    EACH_SURVIVOR (holder, ownership) {
        for (unsigned i = 0; holder->targets && i < holder->targets->len; i++) {
            struct survivor *target = holder->targets->pdata[i];
            target->held_by_leaks += holder->leak != target && !holder->leak->is_kept &&
                                     holder->object->born != target->object->born;
        }
    }
}

/* The likeliest start of a leak has no parent, and was made closest to the user's own code. */
static int likeliest_root_first(const void *left, const void *right, void *ownership)
{
    const struct survivor *a = *(struct survivor *const *)left;
    const struct survivor *b = *(struct survivor *const *)right;
    const int64_t differences[] = {
        (parent_of(ownership, a) != NULL) - (parent_of(ownership, b) != NULL),
        (b->object->user_surplus > 0) - (a->object->user_surplus > 0),
        b->origin.has_user - a->origin.has_user,
        a->origin.depth - b->origin.depth,
        (int64_t)a->object->born - b->object->born,
        (int32_t)(b->object->last_take - a->object->last_take), /* which closed their cycle */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(differences); i++)
        if (differences[i])
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

void counts_find_holders(struct ownership *ownership)
{
    g_autoptr(GPtrArray) sure = g_ptr_array_new();
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    EACH_SURVIVOR (survivor, ownership) {
        struct survivor *parent = parent_of(ownership, survivor);
        if (parent && !survivor->pointers)
            pointers_add(parent, survivor);
        survivor->is_reached = is_sure_root(survivor);
        g_ptr_array_add(survivor->is_reached ? sure : others, survivor);
    }
    g_ptr_array_sort_with_data(sure, likeliest_root_first, ownership);
    g_ptr_array_sort_with_data(others, likeliest_root_first, ownership);
    for (unsigned i = 0; i < sure->len; i++)
        reach_from(sure->pdata[i]);
    for (unsigned i = 0; i < others->len; i++)
        if (!((struct survivor *)others->pdata[i])->is_reached)
            reach_from(others->pdata[i]);
    name_leaks(ownership);
    count_held_by_leaks(ownership);
}
