/* The one place where probes meet the model of objects. */
#include "probes/lives.h"

#include "objects/objects.h"
#include "probes/members.h"

enum { LOWEST_ADDRESS = 1 << 16 };

void lives_send(struct probed *probed, const struct event *cause, enum wire_kind kind,
                stack_id stack, const uint64_t arguments[3], const char *text)
{
    static const struct scope no_scope;
    struct event event = cause ? *cause : (struct event){.scope = &no_scope};
    event.kind = kind;
    event.stack = stack;
    event.argument = arguments;
    event.text[0] = text;
    event.text[1] = NULL;
    objects_apply(probed->process->objects, &event);
}

uint64_t lives_name(const struct probed *probed, const struct probe_type *type, uint64_t space,
                    uint64_t value)
{
    uint64_t alias = key_of_two(key_of_two(type->number, space), value) | WIRE_NOT_AN_ADDRESS;
    if (space || value < LOWEST_ADDRESS || type->model == MODEL_DESCRIPTOR)
        return alias;
    /* Objects of two types may share an address. The first has it as its name. */
    const struct probed_object *first = map_find(&probed->objects, value);
    if (!first || first->type == type->number)
        return value;
    const struct probed_object *aliased = map_find(&probed->objects, alias);
    return first->is_live || (aliased && aliased->is_live) ? alias : value;
}

void lives_set_references(struct probed *probed, struct probed_object *object,
                          const struct event *cause, stack_id stack, uint32_t references)
{
    for (; object->references < references; object->references++)
        LIVES_SEND(probed, cause, WIRE_REF, stack, NULL, object->name);
    for (; object->references > references; object->references--)
        LIVES_SEND(probed, cause, WIRE_UNREF, stack, NULL, object->name);
}

void lives_end(struct probed *probed, struct probed_object *object, const struct event *cause,
               stack_id stack)
{
    lives_set_references(probed, object, cause, stack, 0);
    LIVES_SEND(probed, cause, WIRE_DESTROY, stack, NULL, object->name);
    object->is_live = false;
    members_remove(probed, object);
    g_clear_pointer(&object->parts, g_array_unref);
    if (type_of(probed, object)->model != MODEL_COUNTED)
        map_remove(&probed->objects, object);
}
