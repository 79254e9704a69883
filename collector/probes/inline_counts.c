/* Turns an update of a known count into the takes or releases that a hooked function would send. */
#include "probes/inline_counts.h"

#include "blocks/blocks.h"
#include "passes/passes.h"
#include "probes/counted.h"
#include "probes/lives.h"
#include "probes/survey.h"

enum { BLOCK_ALIGNMENT = 8, FURTHEST_COUNT = 256 };

/* Flags may lie above a count in a short word, so only so many of its bits are trusted. */
enum { SHORT_COUNT_MASK = 0xffff };

struct update_seen {
    const struct wire_update *instruction;
    int32_t old;
    int change;
    uint8_t shift;
};

static const struct block *live_block_at(const struct probed *probed, uint64_t start)
{
    const struct block *block = map_find(&probed->process->blocks->heap.table.blocks, start);
    return block && block->state == BLOCK_LIVE ? block : NULL;
}

static uint64_t bytes_of(const struct probed *probed, const struct block *block)
{
    return block_bytes(&probed->process->blocks->heap.table, block);
}

/* Optimizers drop the last decrement, since nothing reads it. */
static void end_with_block(void *context, uint64_t start, stack_id stack)
{
    struct probed *probed = context;
    if (probed->survey)
        survey_note_free(probed->survey, start);
    struct probed_object *object = map_find(&probed->objects, start);
    if (!object || !probed->probes->types[object->type].has_updates)
        return;
    if (object->is_live)
        lives_end(probed, object, NULL, stack);
    map_remove(&probed->objects, object);
}

static void survey(struct probed *probed, const struct event *event, struct update_seen seen)
{
    uint64_t address = event->argument[1], start = address / BLOCK_ALIGNMENT * BLOCK_ALIGNMENT;
    struct surveyed update = {(uint32_t)event->argument[3], seen.old, seen.change,
                              .shift = seen.shift};
    const struct block *block = NULL;
    for (; address - start < FURTHEST_COUNT && start && !(block = live_block_at(probed, start));)
        start -= BLOCK_ALIGNMENT;
    if (block && address - start < bytes_of(probed, block)) {
        update.site = probed->process->blocks->sites.cohorts[block->cohort].site->id;
        update.start = start;
        update.bytes = bytes_of(probed, block);
        update.offset = (uint16_t)(address - start);
    }
    probed->survey = probed->survey ?: survey_new();
    survey_note_update(probed->survey, update);
}

static const struct probe_type *type_with_count_at(const struct probed *probed,
                                                   const struct probe *probe, uint64_t address,
                                                   unsigned shift)
{
    const GPtrArray *types = probed->probes->set->types;
    const struct block *block = NULL;
    int offset = -1;
    for (unsigned i = 0; i < types->len; i++) {
        const struct probe_type *type = types->pdata[i];
        if (type->probe != probe || !type->take || type->place.shift != shift ||
            address <= type->place.offset)
            continue;
        if (offset != type->place.offset)
            block = live_block_at(probed, address - (uint64_t)(offset = type->place.offset));
        if (block &&
            (!type->place.block_bytes || type->place.block_bytes == bytes_of(probed, block)))
            return type;
    }
    return NULL;
}

/*
 * Among threads, a count may lack updates that were reported just before they were made. And it may
 * include an exchange that is reported late, which a new object has then taken for a first
 * reference.
 */
static void allow_for_threads(struct probed *probed, struct probed_call *call)
{
    const struct event *event = call->event;
    struct probed_object *object = call->object;
    bool is_late =
        probed->probes->board->patches[event->argument[3]].update.form == WIRE_UPDATE_EXCHANGE;
    bool is_alone = !is_late && (!probed->counting_tid || probed->counting_tid == event->tid);
    probed->counting_tid = is_alone ? event->tid : UINT32_MAX;
    if (!object || !object->is_live)
        return;
    bool is_take = call->rule->action == PROBE_TAKE;
    if (is_late && is_take && object->tid != event->tid && call->count < object->first_references &&
        object->late_takes + 1U < object->first_references && object->references > 1) {
        object->late_takes++;
        lives_set_references(probed, object, event, object->born, object->references - 1);
    }
    call->has_count = is_alone || (!is_take && call->count == 1);
}

static void apply_steps(struct probed *probed, struct probed_call model, struct update_seen seen)
{
    int step = seen.change > 0 ? 1 : -1;
    int32_t count = seen.old + model.type->place.omits_first;
    probed->probes->types[model.type->number].has_updates = true;
    for (int change = seen.change; change; change -= step, count += step) {
        struct probed_call call = model;
        call.object = map_find(&probed->objects, call.name);
        /* Another probe follows it through its functions. */
        if (call.object && call.object->type != call.type->number)
            return;
        if (call.object && call.object->is_live && call.object->references > SHORT_COUNT_MASK)
            count = (int32_t)call.object->references +
                    (int16_t)(count - (int32_t)call.object->references);
        if (count + step < 0)
            return;
        call.has_count = true;
        call.count = (uint32_t)count;
        allow_for_threads(probed, &call);
        counted_apply(probed, &call);
    }
}

/* A store to the count of a live object is a take if it raises it, and else begins a new object. */
static struct update_seen as_takes(struct probed *probed, const struct probed_call *call,
                                   struct update_seen store)
{
    struct probed_object *object = map_find(&probed->objects, call->name);
    int omitted = call->type->place.omits_first;
    bool is_live = object && object->is_live && object->type == call->type->number;
    if (!is_live || object->references != (uint32_t)(store.old + omitted) ||
        store.change <= store.old) {
        if (is_live)
            lives_end(probed, object, call->event, call->event->stack);
        store.old = 0;
    }
    store.change -= store.old;
    return store;
}

static void apply_to_count(struct probed *probed, const struct probe_type *type,
                           const struct event *event, struct update_seen seen)
{
    uint64_t start = event->argument[1] - type->place.offset;
    struct probed_call call = {.event = event, .type = type, .name = start, .value = start};
    if (seen.instruction->form == WIRE_UPDATE_SET_NUMBER)
        seen = as_takes(probed, &call, seen);
    call.rule = seen.change > 0 ? type->take : type->release;
    apply_steps(probed, call, seen);
}

/* A release may lower other words too, as it destroys an object. Those were never taken. */
static void apply_to_inlined_call(struct probed *probed, const struct probe_rule *rule,
                                  const struct event *event, struct update_seen seen)
{
    struct type_state *state = &probed->probes->types[rule->type->number];
    uint64_t value = event->argument[1] - (uint64_t)state->count_offset;
    struct probed_call call = {event, rule, rule->type, .name = value, .value = value};
    if (rule->action == PROBE_TAKE ? seen.change < 0
                                   : seen.change > 0 || !map_find(&probed->objects, value))
        return;
    apply_steps(probed, call, seen);
    const struct probed_object *object = map_find(&probed->objects, value);
    if (!object || object->has_block || state->is_inlined)
        return;
    /* Only the end of its block shows a last release that leaves the count alone. */
    state->is_inlined = true;
    run_gap(probed->probes->run, 0,
            "%s: its functions were inlined, so objects that are no heap blocks cannot be judged; "
            "declare them __attribute__((noinline)), or build with -fno-inline",
            rule->probe->name);
}

static struct update_seen read_update(const struct wire_update *instruction, uint32_t word,
                                      int change)
{
    struct update_seen seen = {instruction, (int32_t)word, change, 0};
    if (ABS(change) > WIRE_LARGEST_STEP) {
        seen.shift = (uint8_t)__builtin_ctz((unsigned)ABS(change));
        seen.change = change > 0 ? 1 : -1;
    }
    if (instruction->bytes == sizeof(uint16_t) && seen.shift)
        word = (uint16_t)word;
    if (instruction->bytes < sizeof(uint64_t) && (seen.shift || seen.old != -1))
        seen.old = (int32_t)(word >> seen.shift & SHORT_COUNT_MASK);
    return seen;
}

void inline_counts_apply(struct probed *probed, const struct probe_rule *rule,
                         const struct event *event)
{
    struct probes *probes = probed->probes;
    union wire_probe_word word = {event->argument[0]};
    if (event->argument[3] >= probes->patch_count)
        return;
    const struct wire_update *instruction = &probes->board->patches[event->argument[3]].update;
    if (!wire_is_step((int64_t)event->argument[2], instruction->bytes))
        return;
    struct update_seen seen = read_update(instruction, word.count, (int)event->argument[2]);
    if (seen.old < -1 || seen.old > WIRE_LARGEST_COUNT)
        seen.old = 0;
    struct block_watcher *watcher = &probed->process->blocks->sites.watcher;
    watcher->wants_heap = true;
    watcher->freeing = end_with_block;
    watcher->counts = probed;
    const struct probe_type *type =
        rule->type ? NULL : type_with_count_at(probed, rule->probe, event->argument[1], seen.shift);
    if (type)
        apply_to_count(probed, type, event, seen);
    else if (rule->type && rule->type->learns_count)
        apply_to_inlined_call(probed, rule, event, seen);
    else if (probes->board->rules[word.rule].is_rationed)
        survey(probed, event, seen);
}

bool probed_has_counts_in_line(const struct probed *probed)
{
    for (unsigned i = 0; probed && i < probed->probes->set->types->len; i++) {
        const struct probe_type *type = probed->probes->set->types->pdata[i];
        if (type->take && probed->probes->types[i].has_updates)
            return true;
    }
    return false;
}

void probed_keep_the_reachable(struct probed *probed, const struct reach *reach, bool has_torn_down)
{
    MAP_EACH (struct probed_object, object, &probed->objects) {
        if (!object->is_live || (has_torn_down && !type_of(probed, object)->take))
            continue;
        uint32_t node = graph_find(reach->graph, object->value);
        if (node == NO_NODE || reach->root[node])
            LIVES_SEND(probed, NULL, WIRE_KEEP, 0, NULL, object->name);
    }
}
