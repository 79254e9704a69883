/* The calls on a handle that must be fast: copy, release, get and poll. */
#include "table/sanitizer.h"
#include "table/slots.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)

/*
 * track_copy and track_release handle only the usual case, with nothing recorded, and so need no
 * stack frame. All else is a tail call to one of these, whose caller is then the program.
 */
#define IN_FULL static __attribute__((noinline))

/* These two need the anchor's lock, and say whether that lock is enough. */
static inline bool is_plain_copy(struct anchor *anchor, struct slot *slot, track_handle handle)
{
    return LIKELY(is_still_open(slot, handle)) && LIKELY(anchor->spare_slots) &&
           LIKELY(!anchor->is_capped) && LIKELY(LOAD(anchor->state) != TRACK_STATE_UNLOADED);
}

static inline bool is_plain_release(struct anchor *anchor, struct slot *slot, track_handle handle)
{
    return LIKELY(is_still_open(slot, handle)) && LIKELY(anchor->references > 1) &&
           LIKELY(!slot->binding) && LIKELY(!anchor->is_capped) &&
           LIKELY(LOAD(anchor->loading) != handle.bits);
}

IN_FULL track_handle copy_in_full(track_handle handle)
{
    struct slot *slot = slot_of(handle);
    if (slot) {
        struct anchor *anchor = LOAD(slot->anchor);
        anchor_lock(anchor);
        if (is_plain_copy(anchor, slot, handle)) {
            track_handle copy = open_spare_slot(anchor);
            anchor_unlock(anchor);
            SEND(CALLER, HANDLE_TAKE, .argument = {NAME(anchor), copy.bits, handle.bits});
            return copy;
        }
        anchor_unlock(anchor);
    } else if (!handle.bits) {
        return trk_refuse(TRACK_INVALID_HANDLE);
    }
    LOCK_TABLES(CALLER);
    struct resource *resource;
    track_status status = trk_resolve(handle, &resource);
    return resource ? trk_handle_open(resource->anchor, handle, NULL) : trk_refuse(status);
}

track_handle(track_copy)(track_handle handle)
{
    struct slot *slot = slot_of(handle);
    if (LIKELY(slot) && !may_record()) {
        struct anchor *anchor = LOAD(slot->anchor);
        if (LIKELY(anchor_try_lock(anchor))) {
            if (is_plain_copy(anchor, slot, handle)) {
                track_handle copy = open_spare_slot(anchor);
                anchor_unlock(anchor);
                return copy;
            }
            anchor_unlock(anchor);
        }
    }
    return copy_in_full(handle);
}

IN_FULL track_status release_in_full(track_handle handle)
{
    struct slot *slot = slot_of(handle);
    if (slot) {
        struct anchor *anchor = LOAD(slot->anchor);
        sanitizer_release(&anchor->references);
        anchor_lock(anchor);
        if (is_plain_release(anchor, slot, handle)) {
            SEND(CALLER, HANDLE_RELEASE, .argument = {NAME(anchor), handle.bits});
            close_slot(anchor, slot);
            anchor_unlock(anchor);
            return TRACK_OK;
        }
        anchor_unlock(anchor);
    } else if (!handle.bits) {
        return TRACK_OK;
    }
    LOCK_TABLES(CALLER);
    return trk_handle_close(handle) ? TRACK_OK
                                    : trk_misuse(handle, WIRE_MISUSE_RELEASED_AGAIN, CALLER);
}

track_status(track_release)(track_handle handle)
{
    struct slot *slot = slot_of(handle);
    if (LIKELY(slot) && !may_record() && !has_sanitizer()) {
        struct anchor *anchor = LOAD(slot->anchor);
        if (LIKELY(anchor_try_lock(anchor))) {
            if (is_plain_release(anchor, slot, handle)) {
                close_slot(anchor, slot);
                anchor_unlock(anchor);
                return TRACK_OK;
            }
            anchor_unlock(anchor);
        }
    }
    return release_in_full(handle);
}

struct view {
    struct anchor *anchor; /* NULL for a handle that is not open */
    track_state state;
    void *data;
};

/* Takes no lock, and writes nothing unless the handle is bad. */
static inline struct view look(track_handle handle, const void *frame)
{
    struct slot *slot = slot_of(handle);
    if (slot) {
        struct view view = {.anchor = LOAD(slot->anchor)};
        view.state = LOAD(view.anchor->state);
        view.data = view.state == TRACK_STATE_READY ? LOAD(view.anchor->data) : NULL;
        sanitizer_acquire(&view.anchor->state);
        if (is_still_open(slot, handle))
            return view;
    }
    trk_refuse(trk_misuse(handle, WIRE_MISUSE_USED_AFTER_RELEASE, frame));
    return (struct view){0};
}

/*
 * Looks again under the lock, so that the record has the state that the caller sees. Finding that
 * a load has failed is no mistake.
 */
static __attribute__((noinline)) void *get_and_tell(track_handle handle, const void *frame)
{
    LOCK_TABLES(frame);
    struct view view = look(handle, frame);
    if (!view.anchor || view.state == TRACK_STATE_FAILED)
        return NULL;
    TELL(USE, .argument = {NAME(view.anchor)});
    if (view.state == TRACK_STATE_READY)
        STORE(view.anchor->is_use_awaited, false);
    return view.data;
}

void *(track_get)(track_handle handle)
{
    struct view view = look(handle, CALLER);
    if (may_record() && view.anchor &&
        (view.state != TRACK_STATE_READY || LOAD(view.anchor->is_use_awaited)))
        view.data = get_and_tell(handle, CALLER);
    STAY_ON_THE_STACK();
    return view.data;
}

track_state(track_poll)(track_handle handle)
{
    return look(handle, CALLER).state;
}

const void *(track_object)(track_handle handle)
{
    return look(handle, CALLER).anchor;
}

bool track_is_held(track_handle handle)
{
    return slot_of(handle) != NULL;
}
