/* The program's own mappings. The allocator's are already counted as its blocks. */
#include "recorder/hooks/blocks.h"

#include "recorder/probes/heap_calls.h"
#include "recorder/send.h"

#include <stdarg.h>

ALWAYS_INLINE hook mapping_hook(const uint64_t *frame)
{
    next_resolve();
    bool is_foreign = next.passes_through || inside_allocator ||
                      range_contains(next.allocator_code, frame[1]) ||
                      range_contains(next.detoured_code, frame[1]) ||
                      heap_call_is_open(WIRE_ALLOCATOR_HEAP, frame);
    return is_foreign ? NULL : frame;
}

ALWAYS_INLINE void send_range(enum wire_kind kind, const void *start, size_t bytes, hook frame)
{
    struct wire_call call = {.argument = {(uintptr_t)start, bytes}};
    if (frame)
        send_call(kind, &call, frame);
}

/* The scan must know the allocator's mappings, since its free space is full of stale pointers. */
static void note_user(hook frame, const void *start, size_t bytes, enum wire_memory_user user)
{
    /* One that is linked in may also give memory back outside its hooked functions. */
    bool is_of_allocator = next_has_own_heap() ? !frame || user == WIRE_USED_BY_NOBODY
                                               : !frame && next.allocator_code.bytes;
    if (is_of_allocator && start != MAP_FAILED)
        scan_note_memory(start, bytes, user);
}

static unsigned traits_of(int protection, int flags)
{
    return (flags & MAP_ANONYMOUS ? 0 : WIRE_MAPS_FILE) |
           (flags & (MAP_FIXED | MAP_FIXED_NOREPLACE) ? WIRE_MAPS_FIXED : 0) |
           (protection == PROT_NONE ? WIRE_MAPS_NO_ACCESS : 0);
}

EXPORTED void *mmap(void *at, size_t bytes, int protection, int flags, int file, off_t offset)
{
    hook frame = mapping_hook(HOOK_FRAME);
    void *start = next.mmap(at, bytes, protection, flags, file, offset);
    struct wire_call call = {.argument = {(uintptr_t)start, bytes, traits_of(protection, flags)}};
    if (start != MAP_FAILED && frame)
        send_call(WIRE_MAP, &call, frame);
    note_user(frame, start, bytes, WIRE_USED_BY_ALLOCATOR);
    return start;
}

EXPORTED __typeof__(mmap64) mmap64 __attribute__((alias("mmap")));

EXPORTED int munmap(void *start, size_t bytes)
{
    hook frame = mapping_hook(HOOK_FRAME);
    if ((uintptr_t)start % (uintptr_t)getpagesize() == 0)
        send_range(WIRE_UNMAP, start, bytes, frame);
    note_user(frame, start, bytes, WIRE_USED_BY_NOBODY);
    return next.munmap(start, bytes);
}

EXPORTED void *mremap(void *old, size_t old_bytes, size_t bytes, int flags, ...)
{
    va_list more;
    va_start(more, flags);
    void *target = flags & (MREMAP_FIXED | MREMAP_DONTUNMAP) ? va_arg(more, void *) : NULL;
    va_end(more);
    hook frame = mapping_hook(HOOK_FRAME);
    send_range(WIRE_REMAP_BEGIN, old, flags & MREMAP_DONTUNMAP ? 0 : old_bytes, frame);
    note_user(frame, old, old_bytes, WIRE_USED_BY_NOBODY);
    void *start = next.mremap(old, old_bytes, bytes, flags, target);
    note_user(frame, start, bytes, WIRE_USED_BY_ALLOCATOR);
    send_range(WIRE_REMAP_END, start == MAP_FAILED ? NULL : start, bytes, frame);
    return start;
}

/* What the program takes here lies amid the allocator's heap, but can hold roots. */
EXPORTED void *sbrk(intptr_t change)
{
    hook frame = mapping_hook(HOOK_FRAME);
    char *old_end = next.sbrk(change);
    if (!frame || old_end == (char *)-1 || !change)
        return old_end;
    const char *start = change > 0 ? old_end : old_end + change;
    size_t bytes = change > 0 ? (size_t)change : -(size_t)change;
    send_range(change > 0 ? WIRE_MAP : WIRE_UNMAP, start, bytes, frame);
    scan_note_memory(start, bytes, change > 0 ? WIRE_USED_BY_PROGRAM : WIRE_USED_BY_NOBODY);
    return old_end;
}
