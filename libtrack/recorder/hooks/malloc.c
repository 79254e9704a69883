/* The C allocation functions. Blocks get no header, and the next allocator does all the work. */
#include "recorder/hooks/blocks.h"

#include <errno.h>

EXPORTED void *malloc(size_t size)
{
    hook frame = hook_begin(HOOK_FRAME);
    return hook_end_alloc(frame, scan_cleared(next.malloc(size), size), size);
}

EXPORTED void *calloc(size_t count, size_t size)
{
    hook frame = hook_begin(HOOK_FRAME);
    return hook_end_alloc(frame, next.calloc(count, size), count * size);
}

EXPORTED void free(void *block)
{
    hook frame = hook_begin_free(HOOK_FRAME, block);
    next.free(block);
    hook_end(frame);
}

EXPORTED void *realloc(void *old, size_t size)
{
    hook frame = hook_begin_realloc(HOOK_FRAME, old);
    void *block = next.realloc(old, size);
    return hook_end_realloc(frame, old, old ? block : scan_cleared(block, size), size);
}

EXPORTED void *reallocarray(void *old, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes)) {
        errno = ENOMEM;
        return NULL;
    }
    /* The C library's calls whichever realloc comes first, which may be the program's own. */
    hook frame = hook_begin_realloc(HOOK_FRAME, old);
    return hook_end_realloc(frame, old, next.direct.realloc(old, bytes), bytes);
}

EXPORTED int posix_memalign(void **result, size_t alignment, size_t size)
{
    hook frame = hook_begin(HOOK_FRAME);
    int error = next.posix_memalign(result, alignment, size);
    hook_end_alloc(frame, scan_cleared(error ? NULL : *result, size), size);
    return error;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    hook frame = hook_begin(HOOK_FRAME);
    return hook_end_alloc(frame, scan_cleared(next.aligned_alloc(alignment, size), size), size);
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
    hook frame = hook_begin(HOOK_FRAME);
    return hook_end_alloc(frame, scan_cleared(next.memalign(alignment, size), size), size);
}

EXPORTED void *valloc(size_t size)
{
    hook frame = hook_begin(HOOK_FRAME);
    return hook_end_alloc(frame, next.valloc(size), size);
}

EXPORTED void *pvalloc(size_t size)
{
    hook frame = hook_begin(HOOK_FRAME);
    return hook_end_alloc(frame, next.pvalloc(size), size);
}

EXPORTED size_t malloc_usable_size(void *block)
{
    next_resolve();
    scan_note_slack_use();
    return next.malloc_usable_size(block);
}
