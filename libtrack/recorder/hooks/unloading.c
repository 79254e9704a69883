/*
 * Tells the collector what a module's variables point to when dlclose unloads it, since those
 * blocks will look lost. A module's last destructor calls __cxa_finalize while it is still mapped.
 */
#include "recorder/hooks/next.h"
#include "recorder/send.h"

#include <dlfcn.h>

enum { LOWEST_POINTER = 1 << 16, POINTER_BITS = 48, MOST_SEGMENT_BYTES = 64 << 20 };

/* Exit runs the same destructors, but unloads nothing. */
static THREAD_LOCAL unsigned open_dlcloses;

/* The search ends at the C library, so it never reaches modules that can be unloaded. */
static void *real_function(const char *name)
{
    next_resolve();
    return (next.c_library ? next_definition : first_definition)(name).function;
}

static void send_pointers(struct address_range module, uintptr_t start, uintptr_t end)
{
    uintptr_t page_bytes = (uintptr_t)getpagesize();
    start = (start + sizeof start - 1) / sizeof start * sizeof start;
    for (uintptr_t page = start - start % page_bytes; page < end; page += page_bytes) {
        if (!system_page_is_readable(page))
            continue;
        for (uintptr_t at = page < start ? start : page;
             at < page + page_bytes && at + sizeof at <= end; at += sizeof at) {
            uintptr_t word = *(const uintptr_t *)at;
            if (word >= LOWEST_POINTER && !(word >> POINTER_BITS) && word % sizeof word == 0 &&
                !range_contains(module, word))
                send_words(WIRE_MODULE_HELD, module.start, word, 0);
        }
    }
}

static void send_variables(const struct link_map *image)
{
    size_t count;
    const image_segment *segments = image_segments(image, &count);
    uintptr_t constants_end = 0;
    for (size_t i = 0; i < count; i++)
        if (segments[i].p_type == PT_GNU_RELRO)
            constants_end = segments[i].p_vaddr + segments[i].p_memsz;
    for (size_t i = 0; i < count; i++) {
        uintptr_t start = segments[i].p_vaddr, end = start + segments[i].p_memsz;
        start = start < constants_end ? constants_end : start;
        if (segments[i].p_type == PT_LOAD && (segments[i].p_flags & PF_W) && start < end &&
            end - start <= MOST_SEGMENT_BYTES)
            send_pointers(image_range(image), image->l_addr + start, image->l_addr + end);
    }
}

EXPORTED int dlclose(void *handle)
{
    int (*real)(void *) = real_function("dlclose");
    open_dlcloses++;
    int result = real(handle);
    open_dlcloses--;
    return result;
}

EXPORTED void finalize_module(void *handle) __asm__("__cxa_finalize");

EXPORTED void finalize_module(void *handle)
{
    void (*real)(void *) = real_function("__cxa_finalize");
    real(handle);
    if (!open_dlcloses || next.passes_through)
        return;
    int saved_errno = errno;
    const struct link_map *image = image_at(handle);
    if (image)
        send_variables(image);
    errno = saved_errno;
}
