/*
 * Applies the calls on counted objects. The library's count is read just before a call, so it is
 * sure only while one thread uses the object. With several, a difference is held against the object
 * only if it never balances.
 */
#include "probes/counted.h"

#include "blocks/blocks.h"
#include "objects/inheritance.h"
#include "probes/lives.h"
#include "probes/origins.h"

enum {
    /* Anything more is what an allocator left in freed memory, or marks an immortal object. */
    MOST_FIRST_REFERENCES = 4095,
    LEARNED_COUNT_MASK = 0xffff,
    LARGEST_HEADER = 256,
};

static const uint64_t ADDRESS_BITS = 0x0000fffffffffff8;

/* One that a library has made and the program never touched may be counted in any way. */
static bool is_private(struct probed *probed, const struct probed_object *object)
{
    struct origin origin = origin_of(probed->probes, object->born);
    return !object->was_touched && !type_has(type_of(probed, object), PROBE_DESTROY) &&
           (origin.depth || !origin.has_user);
}

void counted_give_up(struct probed *probed, struct probed_object *object, const struct event *cause)
{
    const struct probe_type *type = type_of(probed, object);
    bool is_unexpected = type->is_exact && !is_private(probed, object);
    probed->probes->types[object->type].is_disputed |= is_unexpected;
    if (is_unexpected)
        PROBE_GAP(probed->probes, type->probe, probed->process->id,
                  "%s: the counts of %s objects disagree with the library's own, so some takes or "
                  "releases were not seen; they may be inlined",
                  type->probe->name, type->name);
    lives_end(probed, object, cause, 0);
    object->is_doubted = true;
}

static const struct block *live_block(const struct probed *probed, uint64_t address)
{
    const struct block *block = map_find(&probed->process->blocks->heap.table.blocks, address);
    return block && block->state == BLOCK_LIVE ? block : NULL;
}

static stack_id stack_of(const struct probed *probed, const struct block *block)
{
    return probed->process->blocks->sites.cohorts[block->cohort].site->key.stack;
}

/* Finds the heap block near whose start the object lies. Gives its stack, or 0. */
static stack_id find_block(const struct probed *probed, struct probed_object *object,
                           uint64_t largest_offset)
{
    const struct blocks *blocks = probed->process->blocks;
    for (uint16_t back = 0; back <= largest_offset && back < object->value;
         back += sizeof(uint64_t)) {
        const struct block *block = live_block(probed, object->value - back);
        if (!block)
            continue;
        object->block_offset = back;
        object->has_block = back < block_bytes(&blocks->heap.table, block);
        return object->allocated = object->has_block ? stack_of(probed, block) : 0;
    }
    return 0;
}

static bool is_in_freed_block(const struct probed *probed, const struct probed_object *object)
{
    return object->has_block && !live_block(probed, object->value - object->block_offset);
}

/* Another block has its address. It would look the same if realloc had left it in place. */
static bool was_replaced(const struct probed *probed, const struct probed_object *object)
{
    if (!object->has_block)
        return false;
    const struct block *block = live_block(probed, object->value - object->block_offset);
    return block && stack_of(probed, block) != object->allocated;
}

bool counted_was_freed(const struct probed *probed, const struct probed_object *object)
{
    return is_in_freed_block(probed, object) || was_replaced(probed, object);
}

bool counted_is_number(const struct probed *probed, const struct probe_type *type, uint64_t value)
{
    /* A pointer may carry a tag in its lowest or highest bits. */
    struct probed_object untagged = {.value = value & ADDRESS_BITS};
    if (!type->learns_count || !probed->probes->types[type->number].has_counts)
        return false;
    find_block(probed, &untagged, LARGEST_HEADER);
    return !untagged.has_block;
}

static bool has_sane_count(const struct probed_call *call)
{
    return call->has_count && call->count && call->count <= MOST_FIRST_REFERENCES;
}

/* What the count was before the call. */
static uint32_t count_before(const struct probed_call *call)
{
    return call->count - (call->rule->action == PROBE_TAKE && call->rule->is_after && call->count);
}

static bool agrees(const struct probed_call *call)
{
    const struct probed_object *object = call->object;
    uint32_t excess = count_before(call) - object->references;
    if (call->type->learns_count)
        excess &= LEARNED_COUNT_MASK;
    return excess <= object->is_dying;
}

static void count_for_user(struct probed *probed, const struct probed_call *call, int change)
{
    struct origin origin = origin_of(probed->probes, call->event->stack);
    if (!origin.has_user || origin.depth)
        return;
    call->object->user_surplus += change;
    call->object->was_touched = true;
    call->object->was_taken |= call->rule->action == PROBE_TAKE;
}

static void check_count(struct probed *probed, struct probed_call *call)
{
    struct probed_object *object = call->object;
    count_for_user(probed, call, 0);
    if (object->tid != call->event->tid || call->rule->is_after)
        object->tid = 0;
    if (!call->has_count || agrees(call)) {
        object->is_uncounted &= !call->has_count;
        return;
    }
    bool is_last = call->rule->action == PROBE_RELEASE && call->count == 1;
    if (has_sane_count(call) && object->is_uncounted) {
        lives_set_references(probed, object, call->event, object->born, count_before(call));
        object->is_uncounted = false;
    } else if (has_sane_count(call) && (!call->type->is_exact || is_private(probed, object)) &&
               (object->tid || is_last)) {
        lives_set_references(probed, object, call->event, 0, count_before(call));
    } else if (object->tid) {
        counted_give_up(probed, object, call->event);
    } else {
        object->is_doubted |= is_last;
    }
}

/* Starts to follow an object whose creation was not seen. */
static void adopt(struct probed *probed, struct probed_call *call)
{
    struct probed_object located = {.value = call->value};
    stack_id allocated = find_block(probed, &located, LARGEST_HEADER);
    uint32_t references = call->has_count ? count_before(call) : 0;
    bool is_made_here = !references && call->has_count;
    struct probed_object *object = call_begin_object(
        probed, call, allocated && !is_made_here ? allocated : call->event->stack);
    object->is_uncounted = !call->has_count;
    object->is_dynamic = object->has_block = located.has_block;
    object->block_offset = located.block_offset;
    object->allocated = allocated;
    object->first_references = references;
    lives_set_references(probed, object, call->event, allocated, references);
    call->object = object;
}

static bool is_used_after_end(const struct probed *probed, const struct probed_call *call)
{
    const struct probed_object *object = call->object;
    if (!object || object->is_doubted || object->is_uncounted)
        return false;
    if (is_in_freed_block(probed, object) && !has_sane_count(call))
        return true;
    /* A take from zero is how a pool gets its object back. */
    return call->rule->action == PROBE_RELEASE && !has_sane_count(call) &&
           (call->has_count || type_has(call->type, PROBE_CREATE));
}

/* Its count tells of the references from before, or it is too young to have any. */
static bool is_known_despite_attaching(const struct probed *probed, const struct probed_call *call)
{
    struct probed_object located = {.value = call->value};
    if (!probed->probes->run->options.attaches)
        return false;
    find_block(probed, &located, LARGEST_HEADER);
    return call->has_count || located.has_block;
}

static bool may_adopt(const struct probed *probed, const struct probed_call *call)
{
    const struct probe_type *type = call->type;
    /* What a forked child has not made stays in its parent's model. */
    if ((probed->process->forked && !is_known_despite_attaching(probed, call)) ||
        type_has(type, PROBE_DESTROY) || (call->object && call->object->is_doubted))
        return false;
    if (call->rule->action == PROBE_RELEASE || (call->has_count && call->count))
        return has_sane_count(call);
    if (!call->has_count && counted_is_number(probed, type, call->value))
        return false;
    /* Where creations are seen, an unknown object without a count is a constant of the library. */
    return call->object || !type_has(type, PROBE_CREATE);
}

static void take(struct probed *probed, const struct probed_call *call)
{
    call->object->references++;
    call->object->last_take = ++probed->takes;
    call->object->has_holders |= call->other != 0;
    count_for_user(probed, call, 1);
    LIVES_SEND(probed, call->event, WIRE_REF, call->event->stack, NULL, call->name, call->other);
}

static void release(struct probed *probed, const struct probed_call *call)
{
    struct probed_object *object = call->object;
    const struct event *event = call->event;
    if (!object->references && call->has_count) {
        counted_give_up(probed, object, event);
        return;
    }
    object->references -= object->references > 0;
    count_for_user(probed, call, -1);
    LIVES_SEND(probed, event, WIRE_UNREF, event->stack, NULL, call->name, call->other);
    if (object->references)
        return;
    object->is_doubted = false;
    if (type_has(call->type, PROBE_DESTROY)) {
        object->is_dying = true;
        return;
    }
    probed->probes->types[object->type].is_pooled |= !object->is_dynamic;
    lives_end(probed, object, event, event->stack);
}

static void log_inherited(struct probed *probed, const struct probed_call *call)
{
    struct objects *objects = probed->process->objects;
    enum probe_action action = call->rule->action;
    bool may_end = !type_has(call->type, PROBE_DESTROY);
    if (action == PROBE_DESTROY ||
        (action == PROBE_RELEASE && may_end && call->has_count && call->count == 1))
        inheritance_log_end(objects, call->name, call->event->stack);
    else
        inheritance_log_releases(objects, call->name, action == PROBE_TAKE ? -1 : 1,
                                 call->event->stack, may_end);
}

/* A cycle collector finalizes an object first, and the rest of its cycle releases it afterwards. */
static void count_after_destruction(struct probed *probed, const struct probed_call *call)
{
    struct probed_object *object = call->object;
    if (call->rule->action == PROBE_TAKE) {
        object->dead_takes++;
    } else if (object->dead_takes) {
        object->dead_takes--;
    } else {
        object->references--;
        LIVES_SEND(probed, call->event, WIRE_UNREF, call->event->stack, NULL, call->name,
                   call->other);
    }
}

static void take_or_release(struct probed *probed, struct probed_call *call)
{
    bool is_take = call->rule->action == PROBE_TAKE;
    if (call->object && !type_has(call->type, PROBE_CREATE) && was_replaced(probed, call->object)) {
        if (call->object->is_live)
            counted_give_up(probed, call->object, call->event);
        map_remove(&probed->objects, g_steal_pointer(&call->object));
    }
    if (call->object && call->object->is_live) {
        /* It came before the count was learned. */
        if (call->object->is_uncounted && !call->has_count &&
            counted_is_number(probed, call->type, call->value))
            lives_end(probed, call->object, call->event, 0);
        else
            check_count(probed, call);
    } else if (call->object && call->object->references) {
        count_after_destruction(probed, call);
    } else if (is_used_after_end(probed, call)) {
        if (!is_take)
            LIVES_SEND(probed, call->event, WIRE_UNREF, call->event->stack, NULL, call->name);
    } else if (may_adopt(probed, call)) {
        adopt(probed, call);
    } else if (probed->process->forked) {
        log_inherited(probed, call);
    } else if (!is_take) {
        probed->probes->types[call->type->number].has_early_release = true;
        if (call->object && call->count == 1)
            map_remove(&probed->objects, g_steal_pointer(&call->object));
    }
    if (!call->object || !call->object->is_live)
        return;
    if (is_take)
        take(probed, call);
    else
        release(probed, call);
}

/* The object's history starts again at this call, with the references that it has. */
static struct probed_object *begin_here(struct probed *probed, const struct probed_call *call,
                                        uint32_t references)
{
    struct probed_object was = call->object && call->object->is_live
                                   ? *call->object
                                   : (struct probed_object){.tid = call->event->tid};
    struct probed_object *object = call_begin_object(probed, call, call->event->stack);
    object->tid = was.tid == object->tid ? was.tid : 0;
    find_block(probed, object, 0);
    object->is_dynamic = true;
    lives_set_references(probed, object, call->event, call->event->stack, references);
    return object;
}

static void create(struct probed *probed, struct probed_call *call)
{
    struct probed_object *object = call->object && call->object->is_live ? call->object : NULL;
    const struct event *event = call->event;
    if (call->has_count && !has_sane_count(call))
        return;
    if (object && origin_is_nested(probed->probes, object->born, event->stack)) {
        object->born = event->stack;
    } else if (!object || call->count <= 1) {
        call->object = begin_here(probed, call, call->has_count ? call->count : 1);
    } else if (object->tid == event->tid && call->count == object->references + 1) {
        /* A cache has given the object out again, with a take that was not seen. */
        lives_set_references(probed, object, event, event->stack, call->count);
    }
    count_for_user(probed, call, 1);
}

static void receive(struct probed *probed, struct probed_call *call)
{
    if (!origin_is_nested(probed->probes, call->object->born, call->event->stack))
        call->object = begin_here(probed, call, call->object->references);
    count_for_user(probed, call, 1);
}

static void destroy(struct probed *probed, const struct probed_call *call)
{
    if (call->object->references && call->has_count && !agrees(call)) {
        counted_give_up(probed, call->object, call->event);
        return;
    }
    /* References that are still held are not forgiven, but may yet come back. */
    uint32_t held = call->object->references;
    call->object->references = 0;
    lives_end(probed, call->object, call->event, call->event->stack);
    call->object->references = held;
}

void counted_apply(struct probed *probed, struct probed_call *call)
{
    struct probed_object *object = call->object && call->object->is_live ? call->object : NULL;
    probed->probes->types[call->type->number].has_counts |= call->has_count;
    switch (call->rule->action) {
    case PROBE_CREATE:
        create(probed, call);
        break;
    case PROBE_RECEIVE:
        if (object)
            receive(probed, call);
        break;
    case PROBE_DESTROY:
        if (object)
            destroy(probed, call);
        else
            log_inherited(probed, call);
        break;
    default:
        take_or_release(probed, call);
    }
}
