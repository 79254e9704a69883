/* Keeps one entry for each object and holder, in a table of fixed size where the newest wins. */
#include "objects/former_holders.h"

#include "objects/calls.h"

enum { FORMER_HOLDERS = 1 << 15 };

struct former_holder {
    uint32_t check : 31, was_displaced : 1;
    stack_id release; /* 0 if there was none */
};

/* Empties the place if it was another's. */
static struct former_holder *entry_of(struct objects *objects, const struct object *object,
                                      uint64_t holder)
{
    if (!objects->former_holders)
        objects->former_holders = g_new0(struct former_holder, FORMER_HOLDERS);
    uint64_t hash = hash_word(key_of_two(object->life, holder));
    struct former_holder *entry = &objects->former_holders[(hash >> 32) % FORMER_HOLDERS];
    uint32_t check = (uint32_t)hash >> 1;
    if (entry->check != check)
        *entry = (struct former_holder){.check = check};
    return entry;
}

void former_holder_released(struct objects *objects, const struct object *object, uint64_t holder,
                            stack_id stack)
{
    if (holder)
        entry_of(objects, object, holder)->release = stack;
}

void former_holder_displaced(struct objects *objects, const struct object *object, uint64_t holder)
{
    if (holder)
        entry_of(objects, object, holder)->was_displaced = true;
}

void former_holder_took(struct objects *objects, const struct object *object, uint64_t holder)
{
    if (holder && (object->unmatched_count || object->extra->anonymous_stack))
        entry_of(objects, object, holder)->was_displaced = false;
}

struct holder_past former_holder_recall(struct objects *objects, const struct object *object,
                                        uint64_t holder)
{
    if (!holder)
        return (struct holder_past){0};
    struct former_holder *entry = entry_of(objects, object, holder);
    struct holder_past past = {.was_displaced = entry->was_displaced};
    entry->was_displaced = false;
    if (!past.was_displaced) {
        past.release = entry->release;
        past.is_recent = calls_find(object, CALL_RELEASE, holder, &past.release);
        past.has_released = past.release || past.is_recent;
    }
    return past;
}
