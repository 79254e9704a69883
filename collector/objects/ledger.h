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

/*
 * Enters one reference like `model`, folded into the newest one if they are alike. It takes over
 * one use of the model's parent. The object's counts are the caller's to keep.
 */
void ledger_enter(struct objects *objects, const struct reference *model);

/* Takes one out; the last one frees `reference`. */
void ledger_strike(struct objects *objects, struct reference *reference);

/* Lets releases find the holder's references under its new name. */
void ledger_holder_renamed(struct objects *objects, struct holder *holder);

#endif
