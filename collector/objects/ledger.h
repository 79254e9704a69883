/* Keeps each reference findable by its object, by its holder and by what will release it. */
#ifndef COLLECTOR_LEDGER_H
#define COLLECTOR_LEDGER_H

#include "objects/model.h"

/* How far along a list a choice between references looks. */
enum { MOST_CANDIDATES = 8 };

/* `by` is a holder or a handle; for a reference with neither, its parent's name. */
static inline uint64_t pair_key(uint64_t object, enum pairing pairing, uint64_t by)
{
    return key_of_two(key_of_two(pairing, pairing == PAIRED_BY_HANDLE ? 0 : object), by);
}

/* Newest first. */
static inline struct reference **reference_list(struct object *object, enum pairing pairing)
{
    return &object->held[pairing != PAIRED_BY_NOTHING];
}

/* One reference that is about to be entered. The members mean what a reference's do. */
struct take {
    struct object *object, *parent;
    struct holder *holder;
    struct object_site *site;
    uint64_t pair;   /* for a handle, or for a parent's reference without a holder */
    uint64_t serial; /* 0 for a new take */
    uint32_t born_epoch, held_epoch;
    stack_id copied_from;
    enum pairing pairing;
    bool is_for_loader;
};

/*
 * Folds it into the newest reference if they are alike. It takes over one use of the parent. The
 * object's counts are the caller's to keep.
 */
void ledger_enter(struct objects *objects, const struct take *take);

/* The newest reference that a release with these names means, or NULL. */
struct reference *ledger_find(const struct objects *objects, uint64_t object, enum pairing pairing,
                              uint64_t by);

/* The one that its holder took before it on the same name, or NULL. */
struct reference *ledger_find_earlier(const struct objects *objects,
                                      const struct reference *reference);

/* Takes one out; the last one frees `reference`. */
void ledger_strike(struct objects *objects, struct reference *reference);

/* Lets releases find the holder's references, of which it has some, under its present name. */
void ledger_index_holder(struct objects *objects, struct holder *holder);

#endif
