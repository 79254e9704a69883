/* Handles bound to owners. Bindings are cells, so they hide no lost owner from a leak scan. */
#include "table/slots.h"

/* An owner's bindings form a ring with one more of these, which has no handle and is indexed. */
struct binding {
    struct cell cell;
    struct link ring;
    struct entry entry;
    track_handle handle;
};

static struct cells bindings;
static struct index owners;

static struct binding *binding_new(track_handle handle)
{
    struct binding *binding = trk_cell_take(&bindings, sizeof *binding);
    if (binding) {
        link_init(&binding->ring);
        binding->handle = handle;
    }
    return binding;
}

static struct binding *head_of(const void *owner)
{
    struct entry *entry = trk_index_find(&owners, hash_number(NAME(owner)), NULL);
    return entry ? ITEM_OF(entry, struct binding, entry) : NULL;
}

static struct binding *add_binding(track_handle handle, const void *owner)
{
    struct binding *binding = binding_new(handle);
    if (!binding)
        return NULL;
    struct binding *head = head_of(owner);
    if (!head) {
        head = binding_new((track_handle){0});
        if (!head) {
            cell_recycle(&bindings.free, &binding->cell);
            return NULL;
        }
        head->entry = (struct entry){.hash = hash_number(NAME(owner))};
        trk_index_add(&owners, &head->entry);
    }
    list_append(&head->ring, &binding->ring);
    return binding;
}

void trk_binding_drop(struct binding *binding)
{
    struct binding *neighbour = ITEM_OF(binding->ring.next, struct binding, ring);
    link_remove(&binding->ring);
    cell_recycle(&bindings.free, &binding->cell);
    if (link_is_alone(&neighbour->ring)) {
        trk_index_remove(&owners, &neighbour->entry);
        cell_recycle(&bindings.free, &neighbour->cell);
    }
}

static track_status rebind(struct slot *slot, track_handle handle, const void *owner)
{
    struct binding *binding = owner ? add_binding(handle, owner) : NULL;
    if (owner && !binding)
        return TRACK_NO_MEMORY;
    if (slot->binding)
        trk_binding_drop(slot->binding);
    slot->binding = binding;
    TELL(HANDLE_BIND, .argument = {NAME(slot->anchor), handle.bits, NAME(owner)});
    return TRACK_OK;
}

track_status(track_bind)(track_handle handle, const void *owner)
{
    /* Owners that all had this name would release each other's handles. */
    if (NAME(owner) == TRACK_NO_ID_)
        return TRACK_INVALID_ARGUMENT;
    LOCK_TABLES(CALLER);
    track_status status = TRACK_STALE_HANDLE;
    struct slot *slot = slot_of(handle);
    if (slot) {
        anchor_lock(slot->anchor);
        if (is_still_open(slot, handle))
            status = rebind(slot, handle, owner);
        anchor_unlock(slot->anchor);
    }
    if (status == TRACK_STALE_HANDLE)
        return trk_misuse(handle, WIRE_MISUSE_USED_AFTER_RELEASE, CALLER);
    return status;
}

/* Newest first, as destructors go. */
size_t trk_owner_release(const void *owner)
{
    size_t count = 0;
    for (struct binding *head; (head = head_of(owner));)
        count += trk_handle_close(ITEM_OF(head->ring.previous, struct binding, ring)->handle);
    return count;
}

size_t(track_release_owner)(const void *owner)
{
    LOCK_TABLES(CALLER);
    return trk_owner_release(owner);
}
