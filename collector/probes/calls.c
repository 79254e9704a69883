/* Finds a call's object, and follows handles. counted.c follows counted objects. */
#include "probes/calls.h"

#include "objects/inheritance.h"
#include "probes/counted.h"
#include "probes/inline_counts.h"
#include "probes/lives.h"
#include "probes/origins.h"
#include "probes/scopes.h"

#include <unistd.h>

enum { MOST_PARTS = 1024, MOST_DESCRIPTORS = 1 << 16 };

struct part {
    uint64_t number, bytes;
};

struct probed_object *call_begin_object(struct probed *probed, const struct probed_call *call,
                                        stack_id stack)
{
    if (call->object && call->object->is_live)
        lives_end(probed, call->object, call->event, call->event->stack);
    struct probed_object *object = map_insert(&probed->objects, call->name);
    const struct probe_type *type = call->type;
    *object = (struct probed_object){.name = call->name,
                                     .value = call->value,
                                     .type = (uint8_t)type->number,
                                     .born = stack,
                                     .tid = call->event->tid,
                                     .has_size = call->bytes != 0,
                                     .is_live = true};
    LIVES_SEND(probed, call->event, WIRE_CREATE, stack, call->class_name ?: type->name, call->name,
               type->is_gpu ? 0 : call->bytes);
    if (type->is_gpu && call->bytes)
        LIVES_SEND(probed, call->event, WIRE_GPU_BYTES, stack, NULL, call->name, call->bytes);
    return object;
}

/* A layer or a wrapper may hand on what the function beneath it made. */
static void create_handle(struct probed *probed, const struct probed_call *call)
{
    const struct probed_object *old = call->object;
    if (call->type->model == MODEL_DESCRIPTOR && call->value < MOST_DESCRIPTORS)
        probed->probes->descriptor_end = MAX(probed->probes->descriptor_end, call->value + 1);
    if (!old || !old->is_live || !origin_is_nested(probed->probes, old->born, call->event->stack))
        call_begin_object(probed, call, call->event->stack);
}

static uint64_t resize_part(struct probed_object *object, struct part changed)
{
    if (!object->parts)
        object->parts = g_array_new(false, false, sizeof(struct part));
    uint64_t total = changed.bytes;
    bool is_new = true;
    for (unsigned i = 0; i < object->parts->len; i++) {
        struct part *part = &g_array_index(object->parts, struct part, i);
        if (part->number == changed.number) {
            *part = changed;
            is_new = false;
        } else {
            total += part->bytes;
        }
    }
    if (is_new && object->parts->len < MOST_PARTS)
        g_array_append_val(object->parts, changed);
    return total;
}

static void change(struct probed *probed, const struct probed_call *call)
{
    const struct event *event = call->event;
    struct probed_object *object = call->object;
    if (call->rule->action == PROBE_RESIZE) {
        object->has_size = true;
        uint64_t bytes = resize_part(object, (struct part){call->other, call->bytes});
        LIVES_SEND(probed, event, call->type->is_gpu ? WIRE_GPU_BYTES : WIRE_UPDATE, event->stack,
                   NULL, object->name, bytes);
    } else if (call->rule->action == PROBE_PARENT) {
        object->parent = call->other;
        LIVES_SEND(probed, event, WIRE_PARENT, event->stack, NULL, object->name, call->other);
    } else {
        lives_end(probed, object, event, event->stack);
    }
}

/* Gives false for a call that concerns an object rather than a scope. */
static bool apply_to_scope(struct probe_scopes *scopes, const struct probed_call *call)
{
    uint32_t tid = call->event->tid;
    enum probe_action action = call->rule->action;
    if (action == PROBE_ENTER)
        probe_scopes_enter(scopes, call->type, tid, call->value);
    else if (action == PROBE_SELECT)
        probe_scopes_select(scopes, call->type, tid, call->value);
    else if (action == PROBE_BIND)
        probe_scopes_bind(scopes, call->type, tid, call->other, call->value);
    else if (call->type->model == MODEL_SCOPE)
        probe_scopes_create(scopes, call->type, call->value, call->other);
    else
        return false;
    return true;
}

static void apply_to_object(struct probed *probed, struct probed_call *call)
{
    const struct probe_type *type = call->type;
    enum probe_action action = call->rule->action;
    bool is_counted = type->model == MODEL_COUNTED;
    bool names_owner = !is_counted && (action == PROBE_CREATE || action == PROBE_DESTROY);
    uint64_t space = names_owner ? call->other : 0;
    if (type->scope)
        space = probe_scopes_space(probed->scopes, type, call->event->tid);
    if (call->rule->is_by_slot)
        call->value = probe_scopes_bound(probed->scopes, type, call->event->tid, call->value);
    if (type->model == MODEL_DESCRIPTOR ? (int32_t)call->value <= STDERR_FILENO : !call->value)
        return;
    call->name = lives_name(probed, type, space, call->value);
    call->object = map_find(&probed->objects, call->name);
    if (call->object && call->object->type != type->number)
        call->object = NULL;

    if (is_counted && action <= PROBE_RECEIVE)
        counted_apply(probed, call);
    else if (action == PROBE_CREATE)
        create_handle(probed, call);
    else if (call->object && call->object->is_live)
        change(probed, call);
    else if (call->object && !is_counted)
        map_remove(&probed->objects, call->object);
    else if (action == PROBE_DESTROY)
        inheritance_log_end(probed->process->objects, call->name, call->event->stack);
}

/* A number comes with its name the first time, and alone from then on. */
static const char *class_name(struct probed *probed, unsigned number, const char *text)
{
    GPtrArray *names = probed->class_names;
    if (!number)
        return text;
    if (number >= names->len)
        g_ptr_array_set_size(names, (int)number + 1);
    if (text)
        names->pdata[number] = (char *)run_text(probed->probes->run, text);
    return names->pdata[number];
}

void call_apply(struct probed *probed, const struct event *event)
{
    struct probes *probes = probed->probes;
    union wire_probe_word word = {event->argument[0]};
    if (word.rule >= probes->set->rules->len)
        return;
    probes->rules[word.rule].was_called = true;
    const struct probe_rule *rule = rule_at(probes, word.rule);
    if (word.is_update)
        inline_counts_apply(probed, rule, event);
    if (word.is_update || !rule->type || probes->types[rule->type->number].is_unsound)
        return;
    struct probed_call call = {.event = event,
                               .rule = rule,
                               .type = rule->type,
                               .class_name = class_name(probed, word.class_number, event->text[0]),
                               .value = event->argument[1],
                               .bytes = event->argument[2],
                               .other = event->argument[3],
                               .has_count = word.has_count,
                               .count = word.count};
    if (!apply_to_scope(probed->scopes, &call))
        apply_to_object(probed, &call);
}
