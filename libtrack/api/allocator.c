/* track_malloc and its family: the C library's, with block events if the recorder has no hooks. */
#include "api/events.h"

#include <errno.h>
#include <stdlib.h>

static bool must_send(void)
{
    const struct wire_recorder *recorder = may_record() ? the_recorder() : NULL;
    return recorder && !recorder->sees_heap();
}

static void *allocated(void *block, size_t bytes, const void *frame)
{
    if (block && must_send())
        SEND(frame, ALLOC, .argument = {NAME(block), bytes});
    return block;
}

/* The caller's frame must outlast `allocated`, which a tail call would not allow. */
static inline __attribute__((always_inline)) void *no_tail_call(void *result)
{
    STAY_ON_THE_STACK();
    return result;
}

void *track_malloc(size_t bytes)
{
    return no_tail_call(allocated(malloc(bytes), bytes, CALLER));
}

void *track_calloc(size_t count, size_t bytes)
{
    return no_tail_call(allocated(calloc(count, bytes), count * bytes, CALLER));
}

void *track_aligned_alloc(size_t alignment, size_t bytes)
{
    /* posix_memalign takes any size from every allocator, which aligned_alloc does not. */
    void *block = NULL;
    bool is_power_of_two = alignment && !(alignment & (alignment - 1));
    int error =
        is_power_of_two
            ? posix_memalign(&block, alignment < sizeof block ? sizeof block : alignment, bytes)
            : EINVAL;
    if (error)
        errno = error;
    return no_tail_call(allocated(error ? NULL : block, bytes, CALLER));
}

static void release(void *block, const void *frame)
{
    if (block && must_send())
        SEND(frame, FREE, .argument = {NAME(block)});
    free(block);
}

void track_free(void *block)
{
    release(block, CALLER);
    STAY_ON_THE_STACK();
}

void *track_realloc(void *block, size_t bytes)
{
    if (!block)
        return no_tail_call(allocated(malloc(bytes), bytes, CALLER));
    if (bytes == 0) {
        release(block, CALLER);
        return no_tail_call(NULL);
    }
    bool sends = must_send();
    if (sends)
        SEND(CALLER, REALLOC_BEGIN, .argument = {NAME(block)});
    void *moved = realloc(block, bytes);
    if (sends)
        SEND(CALLER, REALLOC_END, .argument = {NAME(moved), bytes});
    return moved;
}
