/* The exported annotations: each sends one event. Parentheses keep a name from its macro. */
#include "api/events.h"
#include "api/hash.h"

bool(track_enabled)(void)
{
    const struct wire_recorder *recorder = may_record() ? the_recorder() : NULL;
    return recorder && recorder->is_recording();
}

const void *(track_id)(const char *type, uint64_t number)
{
    uint64_t hash = hash_number(hash_text(type ? type : "") ^ hash_number(number));
    return (const void *)(uintptr_t)(hash | WIRE_NOT_AN_ADDRESS);
}

void(track_frame)(void)
{
    SEND(CALLER, FRAME, .argument = {0});
}

void(track_cycle)(const char *name)
{
    SEND(CALLER, CYCLE, .text = {name});
}

void(track_mark)(const char *name)
{
    SEND(CALLER, MARK, .text = {name});
}

void(track_loading_begin)(void)
{
    SEND(CALLER, LOADING_BEGIN, .argument = {0});
}

void(track_loading_end)(void)
{
    SEND(CALLER, LOADING_END, .argument = {0});
}

void(track_create)(const void *object, const char *type, const char *key, size_t bytes)
{
    SEND(CALLER, CREATE, .argument = {NAME(object), bytes}, .text = {type, key});
}

void(track_update)(const void *object, const char *key, size_t bytes)
{
    SEND(CALLER, UPDATE, .argument = {NAME(object), bytes}, .text = {key});
}

void(track_destroy)(const void *object)
{
    SEND(CALLER, DESTROY, .argument = {NAME(object)});
}

void(track_keep)(const void *object)
{
    SEND(CALLER, KEEP, .argument = {NAME(object)});
}

void(track_parent)(const void *object, const void *parent)
{
    SEND(CALLER, PARENT, .argument = {NAME(object), NAME(parent)});
}

void(track_parent_push)(const void *parent)
{
    SEND(CALLER, PARENT_PUSH, .argument = {NAME(parent)});
}

void(track_parent_pop)(void)
{
    SEND(CALLER, PARENT_POP, .argument = {0});
}

void(track_ref)(const void *object, const void *holder)
{
    SEND(CALLER, REF, .argument = {NAME(object), NAME(holder)});
}

void(track_unref)(const void *object, const void *holder)
{
    SEND(CALLER, UNREF, .argument = {NAME(object), NAME(holder)});
}

void(track_move)(const void *object, const void *from, const void *to)
{
    SEND(CALLER, MOVE, .argument = {NAME(object), NAME(from), NAME(to)});
}

void(track_pool_alloc)(const void *pool, const void *block, size_t bytes)
{
    SEND(CALLER, POOL_ALLOC, .argument = {NAME(pool), NAME(block), bytes});
}

void(track_pool_free)(const void *pool, const void *block)
{
    SEND(CALLER, POOL_FREE, .argument = {NAME(pool), NAME(block)});
}

void(track_pool_reset)(const void *pool)
{
    SEND(CALLER, POOL_RESET, .argument = {NAME(pool)});
}

void(track_tag_push)(const char *tag)
{
    SEND(CALLER, TAG_PUSH, .text = {tag});
}

void(track_tag_pop)(void)
{
    SEND(CALLER, TAG_POP, .argument = {0});
}

void(track_keep_begin)(void)
{
    SEND(CALLER, KEEP_BEGIN, .argument = {0});
}

void(track_keep_end)(void)
{
    SEND(CALLER, KEEP_END, .argument = {0});
}

void(track_note_state)(const void *object, track_state state)
{
    SEND(CALLER, STATE, .argument = {NAME(object), state});
}

void(track_note_failure)(const void *object, const char *reason)
{
    SEND(CALLER, STATE, .argument = {NAME(object), TRACK_STATE_FAILED}, .text = {reason});
}

void(track_note_use)(const void *object)
{
    SEND(CALLER, USE, .argument = {NAME(object)});
}

void(track_note_gpu_bytes)(const void *object, size_t bytes)
{
    SEND(CALLER, GPU_BYTES, .argument = {NAME(object), bytes});
}

void(track_note_prefetch)(const void *object, unsigned priority)
{
    SEND(CALLER, PREFETCH, .argument = {NAME(object), priority});
}

void(track_note_dependency)(const void *object, const void *needed)
{
    SEND(CALLER, DEPEND, .argument = {NAME(object), NAME(needed)});
}
