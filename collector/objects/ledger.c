/*
 * Enters and strikes references. Each is in up to three doubly linked lists, so that no step
 * depends on their length.
 */
#include "objects/ledger.h"

#include "objects/holders.h"
#include "objects/lifetimes.h"

#include <stddef.h>

enum list {
    OF_OBJECT = offsetof(struct reference, of_object),
    OF_HOLDER = offsetof(struct reference, of_holder),
    OF_PAIR = offsetof(struct reference, of_pair),
};

static inline struct links *links_in(struct reference *reference, enum list list)
{
    return (struct links *)(void *)((char *)reference + list);
}

static inline struct reference *with_first(struct reference *first, struct reference *reference,
                                           enum list list)
{
    *links_in(reference, list) = (struct links){.next = first};
    if (first)
        links_in(first, list)->previous = reference;
    return reference;
}

/* Gives the list's new first element. */
static inline struct reference *without(struct reference *first, struct reference *reference,
                                        enum list list)
{
    struct links links = *links_in(reference, list);
    if (links.next)
        links_in(links.next, list)->previous = links.previous;
    if (!links.previous)
        return links.next;
    links_in(links.previous, list)->next = links.next;
    return first;
}

static void leave_pair(struct objects *objects, struct reference *reference)
{
    struct named *pair = map_find(&objects->pairs, reference->pair);
    pair->value = without(pair->value, reference, OF_PAIR);
    if (!pair->value)
        map_remove(&objects->pairs, pair);
}

static bool can_fold(const struct reference *into, const struct reference *model)
{
    return into && into->object == model->object && into->holder == model->holder &&
           into->site == model->site && into->born_epoch == model->born_epoch &&
           into->held_epoch == model->held_epoch && into->parent == model->parent &&
           into->count < UINT32_MAX;
}

void ledger_enter(struct objects *objects, const struct reference *model)
{
    struct reference **list = reference_list(model->object, model->pairing);
    struct named *pair = model->pair ? map_insert(&objects->pairs, model->pair) : NULL;
    struct reference *newest = pair ? pair->value : *list;
    uint64_t serial = model->serial ?: objects->serial; /* a move is no new take */
    if (can_fold(newest, model)) {
        newest->count++;
        newest->serial = MAX(newest->serial, serial);
        object_unuse(objects, model->parent);
        return;
    }
    struct reference *reference = slab_take(&objects->reference_slab);
    *reference = *model;
    reference->count = 1;
    reference->serial = serial;
    *list = with_first(*list, reference, OF_OBJECT);
    if (pair)
        pair->value = with_first(pair->value, reference, OF_PAIR);
    if (model->holder)
        model->holder->first = with_first(model->holder->first, reference, OF_HOLDER);
}

void ledger_strike(struct objects *objects, struct reference *reference)
{
    if (--reference->count)
        return;
    struct reference **list = reference_list(reference->object, reference->pairing);
    *list = without(*list, reference, OF_OBJECT);
    if (reference->pair)
        leave_pair(objects, reference);
    struct holder *holder = reference->holder;
    if (holder) {
        holder->first = without(holder->first, reference, OF_HOLDER);
        if (!holder->first)
            holder_emptied(objects, holder);
    }
    object_unuse(objects, reference->parent);
    slab_give(&objects->reference_slab, reference);
}

void ledger_holder_renamed(struct objects *objects, struct holder *holder)
{
    struct reference *oldest = holder->first;
    while (oldest->of_holder.next)
        oldest = oldest->of_holder.next;
    for (struct reference *held = oldest; held; held = held->of_holder.previous) {
        if (held->pairing != PAIRED_BY_HOLDER)
            continue;
        leave_pair(objects, held);
        held->pair = pair_key(held->object->name, PAIRED_BY_HOLDER, holder->name);
        struct named *pair = map_insert(&objects->pairs, held->pair);
        pair->value = with_first(pair->value, held, OF_PAIR);
    }
}
