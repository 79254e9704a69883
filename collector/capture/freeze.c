/*
 * Keeps a process's memory as it is, so that the process need not wait while it is read. A little
 * memory is simply copied. For more, the process clones itself, and the kernel copies only the
 * pages that it changes afterwards.
 */
#include "capture/capture.h"

#include <unistd.h>

enum {
    CHEAP_COPY_BYTES = 32 << 20,
    /* Finding the pointers in a block takes much longer than copying this much. */
    COPIED_BYTES_FOR_EACH_BLOCK = 128,
};

/*
 * A debugger would report the clone, and a seccomp filter might kill for it. Those that the program
 * has from us, as in a container, have let us fork.
 */
static bool may_clone(pid_t tid)
{
    static const char *const names[] = {"TracerPid", "Seccomp", "Seccomp_filters"};
    bool is_alike = !thread_has_ended(tid);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        is_alike &= thread_status_number(tid, names[i]) == thread_status_number(getpid(), names[i]);
    return is_alike;
}

bool capture_freeze(struct capture *capture, size_t blocks, process_copier *copy, void *context)
{
    struct memory *memory = &capture->memory;
    if (!areas_list(&capture->areas, memory->tid, true)) {
        areas_clear(&capture->areas);
        return false;
    }
    capture_take_kernel_words(capture);
    uint64_t bytes = 0, unforked_bytes = 0;
    AREAS_EACH (area, &capture->areas) {
        uint64_t written = area_can_hold_pointers(area) ? area->written_bytes : 0;
        bytes += written;
        unforked_bytes += area->is_unforked ? written : 0;
    }
    uint64_t affordable = CHEAP_COPY_BYTES + (uint64_t)blocks * COPIED_BYTES_FOR_EACH_BLOCK;
    bool clones = bytes > CHEAP_COPY_BYTES && unforked_bytes <= affordable && capture->waiting &&
                  may_clone(capture->waiting);
    pid_t clone = clones ? copy(context) : 0;
    if (!clone && bytes > affordable)
        return false;
    AREAS_EACH (area, &capture->areas)
        if (area_can_hold_pointers(area) && (!clone || area->is_unforked))
            memory_copy_area(memory, area);
    /* What was copied after the process's death is zeros. The first field of statm is then 0. */
    g_autofree char *sizes = thread_file(memory->tid, "statm");
    capture->has_died = !sizes || *sizes == '0';
    if (clone)
        memory_switch(memory, clone);
    else
        spans_add(memory->copied_spans, (struct wire_span){0, UINT64_MAX});
    return true;
}
