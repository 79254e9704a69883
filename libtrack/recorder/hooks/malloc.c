/* The C allocation functions. Blocks get no header, and the next allocator does all the work. */
#include "recorder/hooks/blocks.h"

#include <errno.h>

EXPORTED void *malloc(size_t size)
{
    if (sampling_skips_alloc(size))
        return next.malloc(size);
    hook frame = hook_begin(HOOK_FRAME);
    return hook_end_unwritten(frame, next.malloc(size), size);
}

EXPORTED void *calloc(size_t count, size_t size)
{
    if (sampling_skips_alloc(count * size))
        return next.calloc(count, size);
    hook frame = hook_begin(HOOK_FRAME);
    return hook_end_alloc(frame, next.calloc(count, size), count * size);
}

EXPORTED void free(void *block)
{
    if (hook_skips_free(__builtin_return_address(0), block)) {
        next.free(block);
        return;
    }
    hook frame = hook_begin_free(HOOK_FRAME, block);
    next.free(block);
    hook_end(frame);
}

EXPORTED void *realloc(void *old, size_t size)
{
    if (sampling_skips_free(old) && sampling_skips_alloc(size))
        return next.realloc(old, size);
    hook frame = hook_begin_realloc(HOOK_FRAME, old);
    void *block = next.realloc(old, size);
    return hook_end_realloc(frame, old, block, size);
}

EXPORTED void *reallocarray(void *old, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes)) {
        errno = ENOMEM;
        return NULL;
    }
    /* The C library's calls whichever realloc comes first, which may be the program's own. */
    next_resolve();
    if (next.has_own_malloc && next.direct.realloc != next.realloc)
        return next.direct.realloc(old, bytes);
    hook frame = hook_begin_realloc(HOOK_FRAME, old);
    void *block = next.direct.realloc(old, bytes);
    return hook_end_realloc(frame, old, block, bytes);
}

EXPORTED int posix_memalign(void **result, size_t alignment, size_t size)
{
    hook frame = hook_begin(HOOK_FRAME);
    int error = next.posix_memalign(result, alignment, size);
    hook_end_unwritten(frame, error ? NULL : *result, size);
    return error;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    hook frame = hook_begin(HOOK_FRAME);
    return hook_end_unwritten(frame, next.aligned_alloc(alignment, size), size);
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
    hook frame = hook_begin(HOOK_FRAME);
    return hook_end_unwritten(frame, next.memalign(alignment, size), size);
}

EXPORTED void *valloc(size_t size)
{
    hook frame = hook_begin(HOOK_FRAME);
    return hook_end_unwritten(frame, next.valloc(size), size);
}

EXPORTED void *pvalloc(size_t size)
{
    hook frame = hook_begin(HOOK_FRAME);
    size_t granted = whole_pages(size);
    return hook_end_unwritten(frame, next.pvalloc(size), granted);
}

EXPORTED size_t malloc_usable_size(void *block)
{
    next_resolve();
    scan_note_slack_use();
    return next.malloc_usable_size(block);
}

/* An allocator that is a layer over the C library's calls the following from inside our hooks. */

void *__libc_malloc(size_t size)
{
    hook frame = hook_begin(HOOK_FRAME);
    return hook_end_unwritten(frame, next.__libc_malloc(size), size);
}

void *__libc_calloc(size_t count, size_t size)
{
    hook frame = hook_begin(HOOK_FRAME);
    return hook_end_alloc(frame, next.__libc_calloc(count, size), count * size);
}

void *__libc_realloc(void *old, size_t size)
{
    hook frame = hook_begin_realloc(HOOK_FRAME, old);
    return hook_end_realloc(frame, old, next.__libc_realloc(old, size), size);
}

void *__libc_memalign(size_t alignment, size_t size)
{
    hook frame = hook_begin(HOOK_FRAME);
    void *block = next.__libc_memalign(alignment, size);
    return hook_end_unwritten(frame, block, size);
}

void __libc_free(void *block)
{
    hook frame = hook_begin_free(HOOK_FRAME, block);
    next.__libc_free(block);
    hook_end(frame);
}
