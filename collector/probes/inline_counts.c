/* Turns an update of a known count into the takes or releases that a hooked function would send. */
#include "probes/inline_counts.h"

#include "blocks/blocks.h"
#include "passes/passes.h"
#include "probes/counted.h"
#include "probes/lives.h"
#include "probes/survey.h"

enum { BLOCK_ALIGNMENT = 8, FURTHEST_COUNT = 256 };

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
    if (!object || !type_of(probed, object)->take)
        return;
    if (object->is_live)
        lives_end(probed, object, NULL, stack);
    map_remove(&probed->objects, object);
}

static void survey(struct probed *probed, const struct event *event, struct surveyed update)
{
    uint64_t address = event->argument[1], start = address / BLOCK_ALIGNMENT * BLOCK_ALIGNMENT;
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
                                                   const struct probe *probe, uint64_t address)
{
    const GPtrArray *types = probed->probes->set->types;
    const struct block *block = NULL;
    int offset = -1;
    for (unsigned i = 0; i < types->len; i++) {
        const struct probe_type *type = types->pdata[i];
        if (type->probe != probe || !type->take || address <= type->place.offset)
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

static void apply_steps(struct probed *probed, const struct probe_type *type,
                        const struct event *event, int32_t count, int change)
{
    uint64_t start = event->argument[1] - type->place.offset;
    int step = change > 0 ? 1 : -1;
    for (count += type->place.omits_first; change && count + step >= 0;
         change -= step, count += step) {
        struct probed_call call = {.event = event,
                                   .rule = step > 0 ? type->take : type->release,
                                   .type = type,
                                   .name = start,
                                   .value = start,
                                   .object = map_find(&probed->objects, start),
                                   .has_count = true,
                                   .count = (uint32_t)count};
        /* Another probe follows it through its functions. */
        if (call.object && call.object->type != type->number)
            return;
        allow_for_threads(probed, &call);
        counted_apply(probed, &call);
    }
}

void inline_counts_apply(struct probed *probed, const struct probe_rule *rule,
                         const struct event *event)
{
    struct probes *probes = probed->probes;
    union wire_probe_word word = {event->argument[0]};
    int64_t change = (int64_t)event->argument[2];
    if (change > WIRE_LARGEST_STEP || change < -WIRE_LARGEST_STEP ||
        event->argument[3] >= probes->patch_count || (int32_t)word.count < -1 ||
        (int32_t)word.count > WIRE_LARGEST_COUNT)
        return;
    struct block_watcher *watcher = &probed->process->blocks->sites.watcher;
    watcher->wants_heap = true;
    watcher->freeing = end_with_block;
    watcher->counts = probed;
    const struct probe_type *type = type_with_count_at(probed, rule->probe, event->argument[1]);
    if (type)
        apply_steps(probed, type, event, (int32_t)word.count, (int)change);
    else if (probes->board->rules[word.rule].is_rationed)
        survey(probed, event,
               (struct surveyed){.patch = (uint32_t)event->argument[3],
                                 .old = (int32_t)word.count,
                                 .change = (int)change});
}

void probed_keep_the_reachable(struct probed *probed, const struct reach *reach)
{
    MAP_EACH (struct probed_object, object, &probed->objects) {
        uint32_t node = object->is_live && type_of(probed, object)->take
                            ? graph_find(reach->graph, object->value)
                            : NO_NODE;
        if (node != NO_NODE && reach->root[node])
            LIVES_SEND(probed, NULL, WIRE_KEEP, 0, NULL, object->name);
    }
}
