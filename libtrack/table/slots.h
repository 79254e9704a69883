/* The steps of taking, checking and giving back a handle that the fast and the full paths share. */
#ifndef TABLE_SLOTS_H
#define TABLE_SLOTS_H

#include "table/model.h"

extern struct cells trk_slots __attribute__((visibility("hidden")));
extern struct cells trk_anchors __attribute__((visibility("hidden")));

/* The slot of a handle that is open at this moment, or NULL. Needs no lock. */
static inline struct slot *slot_of(track_handle handle)
{
    struct slot *slot = cell_at(&trk_slots, sizeof *slot, handle.bits);
    return slot && LOAD(slot->cell.bits) == handle.bits ? slot : NULL;
}

/* If so, what was read through the slot since slot_of belongs to this handle. */
static inline bool is_still_open(struct slot *slot, track_handle handle)
{
    return LOAD(slot->cell.bits) == handle.bits;
}

void trk_anchor_wait(struct anchor *anchor);

/* A lock that holds an older epoch was taken by a thread that did not survive a fork. */
static inline bool anchor_try_lock(struct anchor *anchor)
{
    uint32_t epoch = trk_fork_epoch;
    return __atomic_exchange_n(&anchor->lock, epoch, __ATOMIC_ACQUIRE) != epoch;
}

static inline void anchor_lock(struct anchor *anchor)
{
    if (__builtin_expect(!anchor_try_lock(anchor), 0))
        trk_anchor_wait(anchor);
}

static inline void anchor_unlock(struct anchor *anchor)
{
    STORE(anchor->lock, 0);
}

/* These two need the anchor's lock. Cut short by a fork, they never leave the count too low. */
static inline track_handle open_spare_slot(struct anchor *anchor)
{
    struct cell *cell = anchor->spare_slots;
    STORE(anchor->references, anchor->references + 1);
    STORE(anchor->spare_slots, cell->next_free);
    return (track_handle){cell_open(cell)};
}

static inline void close_slot(struct anchor *anchor, struct slot *slot)
{
    cell_close(&slot->cell);
    cell_recycle(&anchor->spare_slots, &slot->cell);
    STORE(anchor->references, anchor->references - 1);
}

/* Records a mistake with a handle that is not open, and says what it is. Needs no lock. */
track_status trk_misuse(track_handle handle, enum wire_misuse misuse, const void *frame);

/* These need the tables' lock. An anchor comes with two spare slots. */
struct anchor *trk_anchor_new(void);
void trk_anchor_free(struct anchor *anchor);

#endif
