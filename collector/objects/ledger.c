/*
 * Enters and strikes references. Each is in up to three doubly linked lists, so that no step
 * depends on their length. Most holders have few references, which a release finds in the holder's
 * own list. Only the others are indexed: they are in the list of their pair as well.
 */
#include "objects/ledger.h"

#include "objects/holders.h"
#include "objects/lifetimes.h"

enum { MOST_UNINDEXED = 12 };

enum list { OF_OBJECT, OF_HOLDER, OF_PAIR };

static const struct reference_extra no_extra;

static struct reference_extra *own_extra(struct objects *objects, struct reference *reference)
{
    if (reference->extra == &no_extra)
        reference->extra = slab_take(&objects->reference_extra_slab);
    return (struct reference_extra *)reference->extra;
}

static inline struct links *links_in(struct objects *objects, struct reference *reference,
                                     enum list list)
{
    return list == OF_OBJECT   ? &reference->of_object
           : list == OF_HOLDER ? &reference->of_holder
                               : &own_extra(objects, reference)->of_pair;
}

static inline struct reference *with_first(struct objects *objects, struct reference *first,
                                           struct reference *reference, enum list list)
{
    const struct slab *slab = &objects->reference_slab;
    *links_in(objects, reference, list) = (struct links){.next = slab_id_of(slab, first)};
    if (first)
        links_in(objects, first, list)->previous = slab_id_of(slab, reference);
    return reference;
}

/* Gives the list's new first element. */
static inline struct reference *without(struct objects *objects, struct reference *first,
                                        struct reference *reference, enum list list)
{
    struct links links = *links_in(objects, reference, list);
    struct reference *next = reference_after(objects, links);
    if (next)
        links_in(objects, next, list)->previous = links.previous;
    if (!links.previous)
        return next;
    links_in(objects, reference_before(objects, links), list)->next = links.next;
    return first;
}

static void join_pair(struct objects *objects, struct reference *reference, uint64_t key)
{
    struct named *pair = map_insert(&objects->pairs, key);
    own_extra(objects, reference)->pair = key;
    pair->value = with_first(objects, pair->value, reference, OF_PAIR);
}

static void leave_pair(struct objects *objects, struct reference *reference)
{
    if (!reference->extra->pair)
        return;
    struct named *pair = map_find(&objects->pairs, reference->extra->pair);
    pair->value = without(objects, pair->value, reference, OF_PAIR);
    if (!pair->value)
        map_remove(&objects->pairs, pair);
}

/* The first that is paired by its holder and on this name, from `held` on in that holder's list. */
static struct reference *find_held(const struct objects *objects, struct reference *held,
                                   uint64_t object)
{
    while (held && (held->pairing != PAIRED_BY_HOLDER || held->object->name != object))
        held = reference_after(objects, held->of_holder);
    return held;
}

/* What is indexed under the name of a holder that is not, is older: it is a dead holder's. */
struct reference *ledger_find(const struct objects *objects, uint64_t object, enum pairing pairing,
                              uint64_t by)
{
    const struct holder *holder =
        pairing == PAIRED_BY_HOLDER ? named_find(&objects->holders, by) : NULL;
    struct reference *held =
        holder && !holder->is_indexed ? find_held(objects, holder->first, object) : NULL;
    return held ?: named_find(&objects->pairs, pair_key(object, pairing, by));
}

struct reference *ledger_find_earlier(const struct objects *objects,
                                      const struct reference *reference)
{
    if (!reference->holder->is_indexed)
        return find_held(objects, reference_after(objects, reference->of_holder),
                         reference->object->name);
    struct reference *earlier = reference_after(objects, reference->extra->of_pair);
    return earlier && earlier->holder == reference->holder ? earlier : NULL;
}

static uint64_t pair_of(const struct take *take)
{
    if (take->pairing != PAIRED_BY_HOLDER)
        return take->pair;
    return take->holder->is_indexed
               ? pair_key(take->object->name, PAIRED_BY_HOLDER, take->holder->name)
               : 0;
}

/* Of the references that `take` might be folded into. */
static struct reference *find_newest(const struct objects *objects, const struct take *take,
                                     uint64_t pair)
{
    if (pair)
        return named_find(&objects->pairs, pair);
    struct reference *held = *reference_list(take->object, take->pairing);
    if (take->pairing != PAIRED_BY_HOLDER)
        return held;
    uint64_t name = take->object->name;
    if (take->object->references > MOST_UNINDEXED || named_find(&objects->lingering, name))
        return find_held(objects, take->holder->first, name);
    /* The object's list is short, has all that are on its name, and is likelier to be cached. */
    while (held && (held->pairing != PAIRED_BY_HOLDER || held->holder != take->holder))
        held = reference_after(objects, held->of_object);
    return held;
}

static bool can_fold(const struct reference *into, const struct take *take)
{
    return into && into->object == take->object && into->holder == take->holder &&
           into->site == take->site && into->born_epoch == take->born_epoch &&
           into->held_epoch == take->held_epoch && into->extra->parent == take->parent &&
           into->count < MOST_FOLDED;
}

static void join_holder(struct objects *objects, struct reference *reference)
{
    struct holder *holder = reference->holder;
    holder->first = with_first(objects, holder->first, reference, OF_HOLDER);
    if (!holder->is_indexed && ++holder->unindexed > MOST_UNINDEXED)
        ledger_index_holder(objects, holder);
}

void ledger_enter(struct objects *objects, const struct take *take)
{
    uint64_t pair = pair_of(take), serial = take->serial ?: objects->serial;
    struct reference *reference = find_newest(objects, take, pair);
    if (can_fold(reference, take)) {
        reference->count++;
        reference->serial = MAX((uint64_t)reference->serial, serial);
        object_unuse(objects, take->parent);
        return;
    }
    reference = slab_take(&objects->reference_slab);
    *reference = (struct reference){.object = take->object,
                                    .holder = take->holder,
                                    .site = take->site,
                                    .extra = &no_extra,
                                    .serial = serial,
                                    .count = 1,
                                    .pairing = take->pairing,
                                    .is_for_loader = take->is_for_loader,
                                    .born_epoch = take->born_epoch,
                                    .held_epoch = take->held_epoch};
    if (take->parent || take->copied_from)
        *own_extra(objects, reference) =
            (struct reference_extra){.parent = take->parent, .copied_from = take->copied_from};
    struct reference **list = reference_list(take->object, take->pairing);
    *list = with_first(objects, *list, reference, OF_OBJECT);
    if (pair)
        join_pair(objects, reference, pair);
    if (take->holder)
        join_holder(objects, reference);
}

void ledger_strike(struct objects *objects, struct reference *reference)
{
    if (--reference->count)
        return;
    struct reference **list = reference_list(reference->object, reference->pairing);
    *list = without(objects, *list, reference, OF_OBJECT);
    leave_pair(objects, reference);
    struct holder *holder = reference->holder;
    if (holder) {
        holder->first = without(objects, holder->first, reference, OF_HOLDER);
        holder->unindexed -= !holder->is_indexed;
        if (!holder->first)
            holder_emptied(objects, holder);
    }
    object_unuse(objects, reference->extra->parent);
    if (reference->extra != &no_extra)
        slab_give(&objects->reference_extra_slab, own_extra(objects, reference));
    slab_give(&objects->reference_slab, reference);
}

void ledger_index_holder(struct objects *objects, struct holder *holder)
{
    struct reference *held = holder->first;
    while (held->of_holder.next)
        held = reference_after(objects, held->of_holder);
    for (; held; held = reference_before(objects, held->of_holder)) {
        if (held->pairing != PAIRED_BY_HOLDER)
            continue;
        leave_pair(objects, held);
        join_pair(objects, held, pair_key(held->object->name, PAIRED_BY_HOLDER, holder->name));
    }
    holder->is_indexed = true;
}
