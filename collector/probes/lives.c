/* The one place where probes meet the model of objects. */
#include "probes/lives.h"

#include "objects/objects.h"

enum { LOWEST_ADDRESS = 1 << 16 };

/* As in track_id: no user address has these bits. */
#define NOT_AN_ADDRESS (UINT64_C(1) << 63 | UINT64_C(1) << 55)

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
    probed->process->has_objects = true;
    objects_apply(probed->process->objects, &event);
}

uint64_t lives_name(const struct probed *probed, const struct probe_type *type, uint64_t space,
                    uint64_t value)
{
    if (!space && value >= LOWEST_ADDRESS && type->model != MODEL_DESCRIPTOR) {
        const struct probed_object *owner = map_find(&probed->objects, value);
        if (!owner || owner->type == type->number)
            return value;
        uint64_t alias = key_of_two(key_of_two(type->number, space), value) | NOT_AN_ADDRESS;
        const struct probed_object *aliased = map_find(&probed->objects, alias);
        return owner->is_live || (aliased && aliased->is_live) ? alias : value;
    }
    return key_of_two(key_of_two(type->number, space), value) | NOT_AN_ADDRESS;
}

void lives_begin(struct probed *probed, struct probed_object *object, const struct event *cause,
                 stack_id stack)
{
    const struct probe_type *type = type_of(probed, object);
    uint64_t bytes = cause->argument[2];
    *object = (struct probed_object){.name = object->name,
                                     .value = object->value,
                                     .type = object->type,
                                     .born = stack,
                                     .tid = cause->tid,
                                     .has_size = bytes != 0,
                                     .is_live = true};
    LIVES_SEND(probed, cause, WIRE_CREATE, stack, cause->text[0] ?: type->name, object->name,
               type->is_gpu ? 0 : bytes);
    if (type->is_gpu && bytes)
        LIVES_SEND(probed, cause, WIRE_GPU_BYTES, stack, NULL, object->name, bytes);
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
    g_clear_pointer(&object->parts, g_array_unref);
    if (type_of(probed, object)->model != MODEL_COUNTED)
        map_remove(&probed->objects, object);
}
