/* Reads a type: which actions each model has, and which keys each action takes. */
#include "config/probes/types.h"

enum {
    COUNTED = 1 << MODEL_COUNTED,
    HANDLE = 1 << MODEL_HANDLE,
    DESCRIPTOR = 1 << MODEL_DESCRIPTOR,
    SCOPE = 1 << MODEL_SCOPE,
    CALL_INPUTS = INPUT_ARGUMENTS | INPUT_RESULT,
    OBJECT_INPUTS = CALL_INPUTS | INPUT_INDEX | INPUT_OBJECT,
};

static const char *const models[] = {"counted", "handle", "descriptor", "scope", NULL};

static const struct action {
    const char *name;
    enum probe_action action;
    unsigned models;
    const char *subject; /* the key that gives rule->object */
    const char *other;   /* the key that gives rule->other */
    bool needs_other, takes_bytes, is_after;
    const char *count; /* the key that gives rule->count */
    const char *further[4];
} actions[] = {
    {"create", PROBE_CREATE, COUNTED, "object", .takes_bytes = true, .is_after = true},
    {"create", PROBE_CREATE, DESCRIPTOR, "object", .is_after = true},
    {"create", PROBE_CREATE, HANDLE, "object", "within", .takes_bytes = true, .is_after = true,
     .count = "slot", .further = {"owner", "image", "script"}},
    {"create", PROBE_CREATE, SCOPE, "object", "shares", .is_after = true},
    {"take", PROBE_TAKE, COUNTED, "object", .other = "holder"},
    {"release", PROBE_RELEASE, COUNTED, "object", .other = "holder"},
    {"receive", PROBE_RECEIVE, COUNTED, "object", .is_after = true},
    {"expect", PROBE_EXPECT, COUNTED, .subject = "object"},
    {"destroy", PROBE_DESTROY, COUNTED, .subject = "object"},
    {"destroy", PROBE_DESTROY, DESCRIPTOR, "object", .other = "last"},
    {"destroy", PROBE_DESTROY, HANDLE, "object", .other = "within"},
    {"clear", PROBE_CLEAR, HANDLE, .subject = "owner"},
    {"parent", PROBE_PARENT, COUNTED, "object", "parent", .needs_other = true},
    {"resize", PROBE_RESIZE, COUNTED | HANDLE, "object", "part", .takes_bytes = true,
     .count = "unit", .further = {"slot", "image", "mipmaps"}},
    {"bind", PROBE_BIND, HANDLE, "object", "slot", .count = "unit"},
    {"select", PROBE_SELECT, HANDLE, .subject = "unit"},
    {"enter", PROBE_ENTER, SCOPE, .subject = "object"},
};

static void allow_call_keys(struct item call, const struct action *action)
{
    const char *keys[12] = {"functions", "when", "repeat", action->subject}, **next = keys + 4;
    if (action->other)
        *next++ = action->other;
    if (action->takes_bytes)
        *next++ = "bytes";
    if (action->count)
        *next++ = action->count;
    for (const char *const *key = action->further; *key; key++)
        *next++ = *key;
    item_allow(call, keys);
}

static void read_subject(const struct reader *reader, struct item call, const struct action *action,
                         struct probe_rule *rule)
{
    struct item subject = item_get(call, action->subject);
    if (action->action == PROBE_RESIZE && item_exists(item_get(call, "slot"))) {
        if (item_exists(subject))
            item_fail(call, "\"object\" and \"slot\" exclude each other");
        subject = item_get(call, "slot");
        rule->is_by_slot = true;
    }
    rule->is_for_all = action->action == PROBE_CLEAR && !item_exists(subject);
    const char *usual = rule->type->model == MODEL_DESCRIPTOR
                            ? (action->is_after ? "int32(result)" : "int32(arg0)")
                            : (action->is_after ? "result" : "arg0");
    rule->object = item_exists(subject)
                       ? read_expression(reader, subject, CALL_INPUTS | INPUT_INDEX, rule)
                       : reader_compile(reader, call, usual, CALL_INPUTS, rule);
}

static void read_image(const struct reader *reader, struct item image, struct probe_rule *rule)
{
    static const char *const keys[IMAGE_DETAILS + 1] = {
        [IMAGE_BLOCK] = "block",   [IMAGE_WIDTH] = "width",   [IMAGE_HEIGHT] = "height",
        [IMAGE_DEPTH] = "depth",   [IMAGE_LAYERS] = "layers", [IMAGE_SAMPLES] = "samples",
        [IMAGE_LEVELS] = "levels", [IMAGE_LEVEL] = "level",   [IMAGE_FACE] = "face",
        [IMAGE_SLOT] = "slot"};
    if (!item_exists(image))
        return;
    item_allow(image, keys);
    for (size_t i = 0; i < IMAGE_DETAILS; i++)
        rule->image[i] = read_expression(
            reader, (i <= IMAGE_WIDTH ? item_need : item_get)(image, keys[i]), OBJECT_INPUTS, rule);
}

static void read_size(const struct reader *reader, struct item call, struct probe_rule *rule)
{
    read_image(reader, item_get(call, "image"), rule);
    rule->adds_mipmaps = item_flag(item_get(call, "mipmaps"), false);
    bool needs_bytes = rule->action == PROBE_RESIZE && !rule->image[0] && !rule->adds_mipmaps;
    rule->bytes = read_expression(reader, (needs_bytes ? item_need : item_get)(call, "bytes"),
                                  OBJECT_INPUTS, rule);
}

static void read_origin(const struct reader *reader, struct item call, struct probe_rule *rule)
{
    struct item owner = item_get(call, "owner"), script = item_get(call, "script");
    if (rule->is_within && item_exists(owner))
        item_fail(call, "\"within\" and \"owner\" exclude each other");
    if (rule->image[0] && item_exists(script))
        item_fail(call, "\"image\" and \"script\" exclude each other");
    rule->other = rule->other ?: read_expression(reader, owner, OBJECT_INPUTS, rule);
    rule->script = read_expression(reader, script, OBJECT_INPUTS, rule);
    if (rule->script)
        probe_set_ask_lua(reader->set);
}

static void read_details(const struct reader *reader, struct item call, const struct action *action,
                         struct probe_rule *rule)
{
    allow_call_keys(call, action);
    read_functions(reader, call, rule);
    read_subject(reader, call, action, rule);
    rule->when = read_expression(reader, item_get(call, "when"), CALL_INPUTS, rule);
    rule->repeat = read_expression(reader, item_get(call, "repeat"), CALL_INPUTS, rule);
    if (action->takes_bytes)
        read_size(reader, call, rule);
    if (action->count)
        rule->count = read_expression(reader, item_get(call, action->count), OBJECT_INPUTS, rule);
    if (action->other)
        rule->other = read_expression(
            reader, (action->needs_other ? item_need : item_get)(call, action->other),
            OBJECT_INPUTS, rule);
    rule->is_within = item_exists(item_get(call, "within"));
    if (action->action == PROBE_CREATE)
        read_origin(reader, call, rule);
}

static void read_call(const struct reader *reader, struct item of_type, struct probe_type *type,
                      const struct action *action, struct item call)
{
    struct probe_rule *rule = probe_set_add_rule(reader->set, reader->probe, type, action->action);
    rule->is_after = action->is_after;
    if (item_is_text(call)) {
        read_names(reader->set, call, rule->functions);
        read_subject(reader, (struct item){call.file, NULL, call.place}, action, rule);
        if (action->needs_other || action->action == PROBE_RESIZE || action->action == PROBE_BIND)
            item_fail(call, "expected an object, not a string");
    } else {
        read_details(reader, call, action, rule);
    }
    if (type->model == MODEL_COUNTED && probe_rule_may_count(rule))
        rule->count = read_expression(reader, item_get(of_type, "count"), INPUT_OBJECT, rule);
    if (action->action == PROBE_CREATE || action->action == PROBE_RECEIVE) {
        rule->text = read_expression(reader, item_get(of_type, "class"), INPUT_OBJECT, rule);
        rule->class_id = read_expression(reader, item_get(of_type, "class_id"), INPUT_OBJECT, rule);
    }
}

static void read_action(const struct reader *reader, struct item of_type, struct probe_type *type,
                        const struct action *action)
{
    struct item calls = item_get(of_type, action->name);
    if (item_exists(calls) && !item_is_list(calls))
        read_call(reader, of_type, type, action, calls);
    for (size_t i = 0; item_is_list(calls) && i < item_length(calls); i++)
        read_call(reader, of_type, type, action, item_at(calls, i));
}

static void allow_type_keys(struct item item, enum probe_model model)
{
    static const char *const settings[][10] = {
        [MODEL_COUNTED] = {"count", "class", "class_id", "exact", "gpu", "estimated"},
        [MODEL_HANDLE] = {"class", "class_id", "gpu", "scope", "shared", "estimated", "implicit",
                          "may_remain", "shapes"},
        [MODEL_DESCRIPTOR] = {0},
        [MODEL_SCOPE] = {0},
    };
    const char *keys[G_N_ELEMENTS(actions) + G_N_ELEMENTS(*settings) + 2] = {"name", "model"};
    const char **next = keys + 2;
    for (const char *const *setting = settings[model]; *setting; setting++)
        *next++ = *setting;
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
        if (actions[i].models >> model & 1)
            *next++ = actions[i].name;
    item_allow(item, keys);
}

static const struct probe_type *find_type(const struct reader *reader, const char *name)
{
    for (unsigned i = 0; name && i < reader->set->types->len; i++) {
        const struct probe_type *type = reader->set->types->pdata[i];
        if (type->probe == reader->probe && g_str_equal(type->name, name))
            return type;
    }
    return NULL;
}

static void require_actions(struct item item, const struct probe_type *type)
{
    static const unsigned needed[] = {
        [MODEL_COUNTED] = 1 << PROBE_TAKE | 1 << PROBE_RELEASE,
        [MODEL_HANDLE] = 1 << PROBE_CREATE | 1 << PROBE_DESTROY,
        [MODEL_DESCRIPTOR] = 1 << PROBE_CREATE | 1 << PROBE_DESTROY,
        [MODEL_SCOPE] = 1 << PROBE_ENTER,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
        if ((needed[type->model] & ~type->actions) >> actions[i].action & 1)
            item_fail(item, "the model \"%s\" needs a call under \"%s\"", models[type->model],
                      actions[i].name);
}

static void read_settings(struct item item, struct probe_type *type)
{
    static const char *const shapes[IMAGE_SHAPES + 1] = {
        [SHAPE_VOLUME] = "volume", [SHAPE_CUBE] = "cube", [SHAPE_ROWS] = "rows"};
    type->is_exact = item_flag(item_get(item, "exact"), true);
    type->is_gpu = item_flag(item_get(item, "gpu"), false);
    type->is_shared = item_flag(item_get(item, "shared"), true);
    type->is_estimated = item_flag(item_get(item, "estimated"), false);
    type->is_implicit = item_flag(item_get(item, "implicit"), false);
    type->may_remain = item_flag(item_get(item, "may_remain"), false);
    struct item slots = item_get(item, "shapes");
    item_allow(slots, shapes);
    for (size_t i = 0; i < IMAGE_SHAPES; i++)
        type->shapes[i] =
            (uint32_t)MIN(item_quantity(item_get(slots, shapes[i]), UNIT_COUNT, 0), UINT32_MAX);
}

void read_type(const struct reader *reader, struct item item)
{
    enum probe_model model = item_choice(item_need(item, "model"), models, MODEL_COUNTED);
    allow_type_keys(item, model);
    struct item name = item_need(item, "name"), scope = item_get(item, "scope");
    if (find_type(reader, item_text(name)))
        item_fail(name, "an earlier type has this name");
    struct probe_type *type =
        probe_set_add_type(reader->set, reader->probe, item_text(name) ?: "", model);
    read_settings(item, type);
    type->scope = find_type(reader, item_text(scope));
    if (item_exists(scope) && (!type->scope || type->scope->model != MODEL_SCOPE))
        item_fail(scope, "no earlier type of the model \"scope\" has this name");
    if (item_exists(item_get(item, "class_id")))
        item_need(item, "class");
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
        if (actions[i].models >> model & 1)
            read_action(reader, item, type, &actions[i]);
    require_actions(item, type);
    if (model == MODEL_COUNTED && !item_exists(item_get(item, "count")))
        probe_set_learn_count(reader->set, type);
}
