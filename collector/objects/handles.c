/* Follows handles. Each is one reference, and released ones are remembered for a while. */
#include "objects/handles.h"

#include "objects/assets.h"
#include "objects/holders.h"
#include "objects/inheritance.h"
#include "objects/ledger.h"
#include "objects/lifetimes.h"
#include "objects/references.h"
#include "objects/sites.h"
#include "state/misuses.h"

enum { REMEMBERED_HANDLES = 16384 };

struct released_handle {
    uint64_t handle;
    const char *type;
    struct asset *asset;
    stack_id taken, released;
};

GArray *released_handles_new(void)
{
    return g_array_new(false, false, sizeof(struct released_handle));
}

static struct reference *find_handle(const struct objects *objects, uint64_t handle)
{
    return handle ? ledger_find(objects, 0, PAIRED_BY_HANDLE, handle) : NULL;
}

void handle_taken(struct objects *objects, const struct event *event)
{
    const struct reference *source = find_handle(objects, event->argument[2]);
    struct take take = {.object = object_referenced(objects, event),
                        .pair = pair_key(0, PAIRED_BY_HANDLE, event->argument[1]),
                        .copied_from = source ? source->site->stack : 0,
                        .pairing = PAIRED_BY_HANDLE};
    take.is_for_loader =
        source && take.object->most_references == 1 && take.object->state == STATE_QUEUED;
    take.holder = holder_find(objects, event->argument[3]);
    reference_begin(objects, &take, event);
}

static void remember(struct objects *objects, struct released_handle released)
{
    GArray *ring = objects->released_handles;
    if (ring->len < REMEMBERED_HANDLES) {
        g_array_append_val(ring, released);
    } else {
        struct released_handle *oldest =
            &g_array_index(ring, struct released_handle, objects->released_next);
        asset_unuse(objects->assets, oldest->asset);
        *oldest = released;
    }
    objects->released_next = (objects->released_next + 1) % REMEMBERED_HANDLES;
}

/* An unknown handle was inherited, or taken before recording began: the table vouches for it. */
void handle_released(struct objects *objects, const struct event *event)
{
    struct reference *reference = find_handle(objects, event->argument[1]);
    if (!reference) {
        inheritance_log(objects, event);
        return;
    }
    const struct object *object = reference->object;
    remember(objects, (struct released_handle){event->argument[1], object->site->type,
                                               asset_share(object->extra->asset),
                                               reference->site->stack, event->stack});
    reference_end(objects, reference, event->stack,
                  reference->holder ? reference->holder->name : 0);
}

void handle_bound(struct objects *objects, const struct event *event)
{
    struct reference *reference = find_handle(objects, event->argument[1]);
    if (reference)
        reference_hand_over(objects, reference, event->argument[2], event->stack);
}

static const struct released_handle *find_released(const struct objects *objects, uint64_t handle)
{
    const GArray *ring = objects->released_handles;
    for (guint age = 1; age <= ring->len; age++) {
        const struct released_handle *released = &g_array_index(
            ring, struct released_handle, (objects->released_next - age) % REMEMBERED_HANDLES);
        if (released->handle == handle)
            return released;
    }
    return NULL;
}

void handle_misused(struct objects *objects, const struct event *event)
{
    bool is_release = event->argument[1] == WIRE_MISUSE_RELEASED_AGAIN;
    struct misuse misuse = {is_release ? MISUSE_HANDLE_RELEASED_AGAIN
                                       : MISUSE_HANDLE_USED_AFTER_RELEASE,
                            .stack = event->stack};
    const struct released_handle *released = find_released(objects, event->argument[0]);
    if (released) {
        misuse.type = released->type;
        misuse.key = asset_lasting_key(objects->assets, released->asset);
        misuse.ended_stack = released->released;
        misuse.origin_stack = released->taken;
    }
    misuses_add(objects->process->misuses, &misuse);
}
