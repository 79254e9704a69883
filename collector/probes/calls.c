/* Finds a call's object, and hands the call on. */
#include "probes/calls.h"

#include "objects/inheritance.h"
#include "probes/counted.h"
#include "probes/expected.h"
#include "probes/handles.h"
#include "probes/inline_counts.h"
#include "probes/lives.h"
#include "probes/members.h"
#include "probes/scopes.h"
#include "probes/sizes.h"

#include <unistd.h>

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

void call_find_object(struct probed *probed, struct probed_call *call)
{
    const struct probe_type *type = call->type;
    uint64_t space = type->scope ? probe_scopes_space(probed->scopes, type, call->event->tid)
                     : call->rule->is_within ? call->other
                                             : 0;
    call->name = lives_name(probed, type, space, call->value);
    call->object = map_find(&probed->objects, call->name);
    if (call->object && call->object->type != type->number)
        call->object = NULL;
}

static void change(struct probed *probed, const struct probed_call *call)
{
    const struct event *event = call->event;
    struct probed_object *object = call->object;
    if (call->rule->action == PROBE_RESIZE) {
        object->has_size = true;
        LIVES_SEND(probed, event, call->type->is_gpu ? WIRE_GPU_BYTES : WIRE_UPDATE, event->stack,
                   NULL, object->name, sizes_resize(call));
    } else if (call->rule->action == PROBE_PARENT) {
        object->parent = call->other;
        LIVES_SEND(probed, event, WIRE_PARENT, event->stack, NULL, object->name, call->other);
    } else {
        lives_end(probed, object, event, event->stack);
    }
}

static void apply_to_object(struct probed *probed, struct probed_call *call)
{
    enum probe_action action = call->rule->action;
    bool is_counted = call->type->model == MODEL_COUNTED;
    uint64_t slot = call->rule->is_by_slot ? call->value : 0;
    if (call->rule->is_by_slot)
        call->value = handles_bound(probed, call, slot);
    if (call->type->model == MODEL_DESCRIPTOR ? (int32_t)call->value <= STDERR_FILENO
                                              : !call->value)
        return;
    call_find_object(probed, call);
    if (action == PROBE_RESIZE && !call->object && call->type->is_implicit)
        handles_create_implicitly(probed, call, slot);

    if (is_counted && action <= PROBE_RECEIVE)
        counted_apply(probed, call);
    else if (action == PROBE_CREATE)
        handles_create(probed, call);
    else if (call->object && call->object->is_live)
        change(probed, call);
    else if (call->object && !is_counted)
        map_remove(&probed->objects, call->object);
    else if (action == PROBE_DESTROY)
        inheritance_log_end(probed->process->objects, call->name, call->event->stack);
}

static void apply_to_range(struct probed *probed, struct probed_call *call)
{
    for (uint64_t last = call->other;
         call->value <= last && call->value < probed->probes->descriptor_end; call->value++)
        apply_to_object(probed, call);
}

static void apply(struct probed *probed, struct probed_call *call)
{
    uint32_t tid = call->event->tid;
    enum probe_action action = call->rule->action;
    if (action == PROBE_ENTER)
        probe_scopes_enter(probed->scopes, call->type, tid, call->value);
    else if (call->type->model == MODEL_SCOPE)
        probe_scopes_create(probed->scopes, call->type, call->value, call->other);
    else if (action == PROBE_SELECT)
        probe_scopes_select(probed->scopes, call->type, tid, call->value);
    else if (action == PROBE_BIND)
        handles_bind(probed, call);
    else if (action == PROBE_CLEAR)
        members_clear(probed, call);
    else if (action == PROBE_EXPECT)
        expected_begin(probed, call);
    else if (rule_is_for_range(call->rule))
        apply_to_range(probed, call);
    else if (action != PROBE_TAKE || !expected_is_repeat(probed, call))
        apply_to_object(probed, call);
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
    apply(probed, &call);
}
