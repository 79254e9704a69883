/* A handle begins at the outermost call that makes it, and keeps the slot that it had first. */
#include "probes/handles.h"

#include "probes/descriptors.h"
#include "probes/members.h"
#include "probes/origins.h"
#include "probes/scopes.h"
#include "probes/sizes.h"

/* A layer or a loader hands on what the function beneath it made, and may not know its size. */
static bool adds_nothing(const struct probed *probed, const struct probed_call *call)
{
    const struct probed_object *old = call->object;
    return old && old->is_live &&
           (call->type->model == MODEL_DESCRIPTOR || (old->has_size && !call->bytes)) &&
           origin_is_nested(probed->probes, old->born, call->event->stack);
}

void handles_create(struct probed *probed, struct probed_call *call)
{
    if (call->type->model == MODEL_DESCRIPTOR)
        descriptors_note_open(probed->probes, call->value);
    if (call->rule->image[0])
        call->bytes = sizes_of_new_image(call);
    if (adds_nothing(probed, call)) {
        call->object->born = call->event->stack;
        return;
    }
    /* As its tag, the script's line keeps the objects of one C stack apart. */
    struct event event = *call->event;
    struct scope scope = *event.scope;
    if (call->rule->script)
        scope.tag = event.text[1] ? run_text(probed->probes->run, event.text[1]) : NULL;
    event.scope = &scope;
    struct probed_call tagged = *call;
    tagged.event = &event;
    struct probed_object *object = call_begin_object(probed, &tagged, event.stack);
    object->slot = call->count;
    members_add(probed, object, call);
}

void handles_create_implicitly(struct probed *probed, struct probed_call *call, uint64_t slot)
{
    /* Otherwise its creation may only have been left out. */
    if (probed->process->forked || probed->probes->run->options.object_sample < 1)
        return;
    call->object = call_begin_object(probed, call, call->event->stack);
    call->object->slot = (uint32_t)slot;
}

static struct slot slot_of(const struct probed *probed, const struct probed_call *call,
                           uint64_t number)
{
    return (struct slot){call->has_count
                             ? call->count
                             : probe_scopes_selected(probed->scopes, call->type, call->event->tid),
                         number};
}

void handles_bind(struct probed *probed, struct probed_call *call)
{
    call_find_object(probed, call);
    struct probed_object *object = call->object;
    if (object && !object->slot)
        object->slot = (uint32_t)call->other;
    if (call->rule->other || object)
        probe_scopes_bind(probed->scopes, call->type, call->event->tid,
                          slot_of(probed, call, call->rule->other ? call->other : object->slot),
                          call->value);
}

uint64_t handles_bound(const struct probed *probed, const struct probed_call *call, uint64_t slot)
{
    return probe_scopes_bound(probed->scopes, call->type, call->event->tid,
                              slot_of(probed, call, slot));
}
