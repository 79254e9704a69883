/* Opens and closes handles under the tables' lock, and keeps the anchors and their slots. */
#include "table/slots.h"

#include <sched.h>

struct cells trk_slots, trk_anchors;

enum { SPINS = 6, YIELDS = 16, NAP_NANOSECONDS = 50 * 1000, SLOTS_PER_CACHE_LINE = 2 };

#ifdef __x86_64__
#define PAUSE "pause"
#else
#define PAUSE ""
#endif

static void spin(unsigned times)
{
    while (times--)
        __asm__ __volatile__(PAUSE);
}

/* Only sleeping lets a holder of lower priority run. Unlike nanosleep, this cannot be cancelled. */
static void nap(void)
{
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    pthread_setcancelstate(cancel_state, NULL);
}

void trk_anchor_wait(struct anchor *anchor)
{
    for (unsigned tries = 0;; tries++) {
        if (tries < SPINS)
            spin(16U << tries);
        else if (tries < SPINS + YIELDS)
            sched_yield();
        else
            nap();
        if (LOAD(anchor->lock) != trk_fork_epoch && anchor_try_lock(anchor))
            return;
    }
}

/* Slots come a cache line at a time, so threads that use different resources share none. */
static bool add_spare_slots(struct anchor *anchor)
{
    for (int i = 0; i < SLOTS_PER_CACHE_LINE; i++) {
        struct slot *slot = trk_cell_take(&trk_slots, sizeof *slot);
        if (!slot)
            return false;
        STORE(slot->anchor, anchor);
        cell_recycle(&anchor->spare_slots, &slot->cell);
    }
    return true;
}

struct anchor *trk_anchor_new(void)
{
    struct anchor *anchor = trk_cell_take(&trk_anchors, sizeof *anchor);
    if (anchor && !add_spare_slots(anchor)) {
        trk_anchor_free(anchor);
        return NULL;
    }
    return anchor;
}

void trk_anchor_free(struct anchor *anchor)
{
    anchor->resource = NULL;
    for (struct cell *cell; (cell = anchor->spare_slots);) {
        anchor->spare_slots = cell->next_free;
        cell_recycle(&trk_slots.free, cell);
    }
    cell_recycle(&trk_anchors.free, &anchor->cell);
}

track_status trk_misuse(track_handle handle, enum wire_misuse misuse, const void *frame)
{
    if (!handle.bits)
        return TRACK_INVALID_HANDLE;
    SEND(frame, HANDLE_MISUSE, .argument = {handle.bits, misuse});
    return trk_cell_was_open(&trk_slots, sizeof(struct slot), handle.bits) ? TRACK_STALE_HANDLE
                                                                           : TRACK_INVALID_HANDLE;
}

struct resource *trk_resource_of(track_handle handle)
{
    /* Another thread may close the slot now, but its anchor changes only under the tables' lock. */
    struct slot *slot = slot_of(handle);
    struct resource *resource = slot ? slot->anchor->resource : NULL;
    return resource && !resource->is_discarded ? resource : NULL;
}

track_status trk_resolve(track_handle handle, struct resource **resource)
{
    *resource = trk_resource_of(handle);
    if (*resource)
        return TRACK_OK;
    if (slot_of(handle))
        return TRACK_TABLE_FREED;
    return trk_misuse(handle, WIRE_MISUSE_USED_AFTER_RELEASE, trk_locked_frame);
}

track_handle trk_handle_open(struct anchor *anchor, track_handle parent, const void *holder)
{
    track_table *table = anchor->resource->table;
    if (anchor->is_capped && table->handle_count == table->desc.max_handles)
        return trk_refuse(TRACK_TABLE_FULL);

    track_handle handle = {0};
    anchor_lock(anchor);
    if (!anchor->spare_slots)
        add_spare_slots(anchor);
    if (anchor->spare_slots)
        handle = open_spare_slot(anchor);
    anchor_unlock(anchor);
    if (!handle.bits)
        return trk_refuse(TRACK_NO_MEMORY);

    table->handle_count += anchor->is_capped;
    TELL(HANDLE_TAKE, .argument = {NAME(anchor), handle.bits, parent.bits, NAME(holder)});
    return handle;
}

/* The part of closing that races with the fast paths. */
static bool give_back(struct slot *slot, track_handle handle, bool *was_loading)
{
    struct anchor *anchor = slot->anchor;
    anchor_lock(anchor);
    bool is_open = is_still_open(slot, handle);
    if (is_open) {
        TELL(HANDLE_RELEASE, .argument = {NAME(anchor), handle.bits});
        if (slot->binding)
            trk_binding_drop(slot->binding);
        slot->binding = NULL;
        *was_loading = anchor->loading == handle.bits;
        if (*was_loading)
            STORE(anchor->loading, 0);
        close_slot(anchor, slot);
    }
    anchor_unlock(anchor);
    return is_open;
}

bool trk_handle_close(track_handle handle)
{
    struct slot *slot = slot_of(handle);
    bool was_loading;
    if (!slot || !give_back(slot, handle, &was_loading))
        return false;

    struct anchor *anchor = slot->anchor;
    struct resource *resource = anchor->resource;
    if (!resource->table) {
        if (LOAD(anchor->references) == 0)
            trk_resource_free(resource);
        return true;
    }
    resource->table->handle_count -= anchor->is_capped;
    if (was_loading && !resource->has_data)
        trk_load_abandon(resource);
    trk_resource_rest(resource);
    return true;
}
