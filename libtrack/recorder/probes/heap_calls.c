/*
 * An allocator's entry points call each other, and only the outermost call counts. But it may also
 * call out, to the C library, a new handler or a collector of garbage, and what those do counts
 * too.
 */
#include "recorder/probes/heap_calls.h"

#include "recorder/fatal_signals.h"
#include "recorder/hooks/blocks.h"
#include "recorder/probes/hooks.h"
#include "recorder/probes/left_pointers.h"
#include "recorder/probes/values.h"
#include "recorder/send.h"

#include <string.h>

enum { DEEPEST_ALLOCATOR_BYTES = 64 << 10 };

enum standing {
    OUTERMOST,
    CALLED_BACK, /* by another module, which the allocator has called */
    NESTED,
    FOR_RECORDER,
    FOR_GLANCE,
};

/* What is kept from a call's beginning to its end, in its unused places for registers. */
struct __attribute__((may_alias)) progress {
    uint64_t seal; /* its own address, mixed, while the call is open */
    uint64_t block, standing;
};

_Static_assert(sizeof(struct progress) <= (SAVED_REGISTERS - SCRATCH_REGISTERS) * sizeof(uint64_t),
               "it must fit");

static THREAD_LOCAL struct progress *open_calls[WIRE_ALLOCATORS];

static struct progress *progress_of(struct call *call)
{
    return (struct progress *)&call->after[SCRATCH_REGISTERS];
}

/* A longjmp may have left the call, and then its frame is below ours or was written over. */
bool heap_call_is_open(enum wire_allocator allocator, const void *frame)
{
    const struct progress *open = open_calls[allocator];
    return open && (uintptr_t)open - (uintptr_t)frame < DEEPEST_ALLOCATOR_BYTES &&
           open->seal == mix((uintptr_t)open);
}

bool heap_call_is_under_way(void)
{
    for (size_t i = 0; i < WIRE_ALLOCATORS; i++)
        if (open_calls[i])
            return true;
    return false;
}

_Unwind_Reason_Code heap_calls_unwind(int version, _Unwind_Action actions)
{
    (void)version;
    for (size_t i = 0; actions & _UA_CLEANUP_PHASE && i < WIRE_ALLOCATORS; i++)
        open_calls[i] = NULL;
    return _URC_CONTINUE_UNWIND;
}

static enum standing standing_of(const struct hook *entry, const struct call *call)
{
    uintptr_t caller = call->frame[1];
    if (heap_call_is_open(entry->heap_call.allocator, call->frame)) {
        bool is_own =
            caller == (uintptr_t)probe_returned || image_at((void *)caller) == entry->image;
        return is_own || entry->heap_call.allocator ? NESTED : CALLED_BACK;
    }
    if (glance_awaits_own_call)
        return FOR_GLANCE;
    bool is_ours =
        inside_allocator && caller != (uintptr_t)probe_returned &&
        (range_contains(next.allocator_code, caller) || range_contains(next.own_code, caller));
    return is_ours || inside_helper || next.passes_through ? FOR_RECORDER : OUTERMOST;
}

static uint64_t argument(const struct call *call, uint8_t number, uint64_t otherwise)
{
    return number ? call->before[number - 1] : otherwise;
}

static uint64_t evaluate(wire_expression expression, const struct call *call)
{
    uint64_t value = 0;
    return value_of(expression, &(struct inputs){call, .has_saved_vectors = true}, &value) ? value
                                                                                           : 0;
}

static uint64_t size_of(const struct wire_heap_call *role, const struct call *call)
{
    if (role->size_expression)
        return evaluate(role->size_expression, call);
    return wire_heap_product(argument(call, role->size, 0), argument(call, role->count, 1));
}

static void send_own(enum wire_kind kind, const struct wire_heap_call *role, uint64_t block,
                     uint64_t more, const struct call *call)
{
    send_call(kind, &(struct wire_call){.argument = {role->allocator, block, more}}, call->frame);
}

static void begin_free(const struct wire_heap_call *role, const struct call *call, uint64_t block,
                       bool may_be_unknown)
{
    if (UNLIKELY(range_contains(next.loader_code, call->frame[1])))
        modules_loader_freed((void *)block);
    if (role->allocator)
        left_pointers_send(block);
    if (role->allocator || (may_be_unknown && !arena.settings.heap_sample_bytes))
        send_own(WIRE_OWN_FREE, role, block, may_be_unknown, call);
    else
        send_free((void *)block, call->frame);
}

static void begin_realloc(const struct wire_heap_call *role, const struct call *call,
                          uint64_t block)
{
    if (!role->allocator) {
        send_realloc_begin((void *)block, call->frame);
        return;
    }
    scan_before_realloc();
    fatal_signals_enter_realloc();
    left_pointers_send(block);
    send_own(WIRE_OWN_REALLOC_BEGIN, role, block, 0, call);
}

static bool moves(const struct wire_heap_call *role)
{
    return role->action == WIRE_HEAP_REALLOC || role->action == WIRE_HEAP_RESIZE;
}

void heap_call_begin(void *data)
{
    struct call *call = data;
    const struct hook *entry = &hooks[(uint32_t)call->hook];
    const struct wire_heap_call *role = &entry->heap_call;
    struct progress *progress = progress_of(call);
    enum standing standing = standing_of(entry, call);
    bool takes_block = role->action == WIRE_HEAP_FREE || moves(role);
    uint64_t block = !takes_block             ? 0
                     : role->block_expression ? evaluate(role->block_expression, call)
                                              : argument(call, role->block, 0);
    *progress = (struct progress){0, block, standing};
    if (standing != NESTED && standing != CALLED_BACK) {
        progress->seal = mix((uintptr_t)progress);
        open_calls[role->allocator] = progress;
    }
    if (!block || standing >= FOR_RECORDER)
        return;
    if (role->action != WIRE_HEAP_FREE && standing != NESTED)
        begin_realloc(role, call, block);
    else if (role->action == WIRE_HEAP_FREE && standing != NESTED)
        begin_free(role, call, block, false);
    else if (role->action == WIRE_HEAP_FREE && block != open_calls[role->allocator]->block)
        begin_free(role, call, block, true);
}

static void note_own_block(uint64_t block, uint64_t bytes)
{
    session.has_allocated = true;
    note_heap_block((void *)block, wire_stated_bytes(bytes));
    left_pointers_note_size(block, wire_stated_bytes(bytes));
}

static void end_alloc(const struct wire_heap_call *role, struct call *call, uint64_t block,
                      uint64_t bytes)
{
    if (!block)
        return;
    /* A named function may have filled the block, or left an object in it on purpose. */
    if (!role->size_expression && role->action != WIRE_HEAP_STRING)
        spoil_if_scanned((void *)block, bytes);
    if (role->allocator) {
        note_own_block(block, bytes);
        send_own(WIRE_OWN_ALLOC, role, block, bytes, call);
    } else {
        send_alloc((void *)block, bytes, call->frame);
    }
    /* Only the allocator's own memory may lead to it. */
    if (progress_of(call)->standing == CALLED_BACK)
        send_words(WIRE_IGNORE, block, 0, 0);
}

static void end_realloc(const struct wire_heap_call *role, const struct call *call, uint64_t block,
                        uint64_t bytes)
{
    if (!role->allocator) {
        send_realloc_end((void *)block, bytes, call->frame);
        return;
    }
    send_own(WIRE_OWN_REALLOC_END, role, block, bytes, call);
    fatal_signals_leave_realloc();
    if (block)
        note_own_block(block, bytes);
}

static void report(const struct hook *entry, struct call *call)
{
    const struct wire_heap_call *role = &entry->heap_call;
    uint64_t result = call->after[RESULT_REGISTER], old = progress_of(call)->block;
    switch (role->action) {
    case WIRE_HEAP_ALLOC:
        if (role->block_expression)
            result = evaluate(role->block_expression, call);
        end_alloc(role, call, result, size_of(role, call));
        break;
    case WIRE_HEAP_ALLOC_PAGES:
        end_alloc(role, call, result, whole_pages(size_of(role, call)));
        break;
    case WIRE_HEAP_ALLOC_INTO:
        if ((int)result == 0)
            end_alloc(role, call, *(uint64_t *)call->before[role->block - 1], size_of(role, call));
        break;
    case WIRE_HEAP_STRING:
        if (result && !argument(call, role->block, 0))
            end_alloc(role, call, result, strlen((const char *)result) + 1);
        break;
    case WIRE_HEAP_REALLOC:
        if (old)
            end_realloc(role, call, result, size_of(role, call));
        else
            end_alloc(role, call, result, size_of(role, call));
        break;
    case WIRE_HEAP_RESIZE:
        end_realloc(role, call, old, result);
        break;
    case WIRE_HEAP_GRANT:
        scan_note_slack_use();
        break;
    case WIRE_HEAP_FREE_MANY:
        send_text(WIRE_GAP, WIRE_GAP_BULK_FREE, entry->symbol);
        break;
    case WIRE_HEAP_UNKNOWN:
        send_text(WIRE_GAP, WIRE_GAP_UNKNOWN_CALL, entry->symbol);
        break;
    default:
        break;
    }
}

void heap_call_end(void *data)
{
    struct call *call = data;
    const struct hook *entry = &hooks[(uint32_t)call->hook];
    struct progress *progress = progress_of(call);
    if (progress->standing < NESTED && !session_has_detached())
        report(entry, call);
    else if (progress->standing == FOR_GLANCE)
        inside_allocator = glance_awaits_own_call = false;
    if (progress->seal)
        open_calls[entry->heap_call.allocator] = NULL;
    *progress = (struct progress){0};
}
