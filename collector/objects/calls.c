/* Keeps an object's latest calls, in a ring that starts small, since most objects see few. */
#include "objects/calls.h"

#include "objects/packed.h"

enum { FEWEST_CALLS = 2, MOST_CALLS = 16 };

struct call {
    stack_id stack;
    uint32_t frame; /* its low bits */
    uint32_t holder : 30, action : 2;
};

struct calls {
    uint16_t capacity, count, next;
    struct call ring[];
};

static uint32_t short_name(uint64_t holder)
{
    return (uint32_t)(hash_word(holder) >> 34);
}

static size_t calls_size(uint16_t capacity)
{
    return sizeof(struct calls) + capacity * sizeof(struct call);
}

static struct calls *grow(struct calls *calls)
{
    uint16_t count = calls ? calls->count : 0, capacity = MAX(count * 2, FEWEST_CALLS);
    calls = g_realloc(calls, calls_size(capacity));
    calls->capacity = capacity;
    calls->count = calls->next = count;
    return calls;
}

void calls_add(struct objects *objects, struct object *object, enum call_action action,
               stack_id stack, uint64_t holder)
{
    struct calls *calls = object->calls;
    if (!calls || (calls->count == calls->capacity && calls->count < MOST_CALLS))
        calls = object->calls = grow(calls);
    calls->ring[calls->next] =
        (struct call){stack, (uint32_t)objects->process->frame, short_name(holder), action};
    calls->next = (calls->next + 1) & (calls->capacity - 1);
    calls->count += calls->count < calls->capacity;
    object_changed(objects, object);
}

void calls_inherit(struct object *object, const struct object *other)
{
    if (!other->calls)
        return;
    g_free(object->calls);
    object->calls = g_memdup2(other->calls, calls_size(other->calls->capacity));
}

/* Age 1 is the latest. */
static const struct call *call_of_age(const struct calls *calls, unsigned age)
{
    return &calls->ring[(calls->next - age) & (calls->capacity - 1U)];
}

bool calls_find(const struct object *object, enum call_action action, uint64_t holder,
                stack_id *stack)
{
    uint32_t name = short_name(holder);
    for (unsigned age = 1; object->calls && age <= object->calls->count; age++) {
        const struct call *call = call_of_age(object->calls, age);
        if (call->action == action && call->holder == name) {
            *stack = call->stack;
            return true;
        }
    }
    return false;
}

bool calls_ends_with_take(const struct object *object, stack_id *stack)
{
    const struct call *call = object->calls ? call_of_age(object->calls, 1) : NULL;
    if (!call || call->action != CALL_TAKE || call->holder != short_name(0))
        return false;
    *stack = call->stack;
    return true;
}

const char *calls_pack(const struct objects *objects, const struct object *object, GString *list)
{
    uint64_t now = objects->process->frame;
    for (unsigned age = object->calls ? object->calls->count : 0; age > 0; age--) {
        const struct call *call = call_of_age(object->calls, age);
        uint64_t frame = now - (uint32_t)((uint32_t)now - call->frame);
        int64_t numbers[] = {[HISTORY_ACTION] = call->action,
                             [HISTORY_STACK] = kept_stack(objects, call->stack),
                             [HISTORY_FRAME] = (int64_t)frame};
        packed_add(list, numbers, G_N_ELEMENTS(numbers));
    }
    return packed_finish(list);
}
