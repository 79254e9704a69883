/*
 * The frames of exit lie where main's were, and their unused slots still hold its pointers. So
 * those frames are unwound, and only what the program had before the call counts as a root.
 */
#include "recorder/stacks/caller.h"

#include "recorder/hooks/next.h"
#include "recorder/lane.h"

#include <unwind.h>

/* The DWARF numbers of the registers that a call preserves. */
#if defined __x86_64__
static const int preserved[] = {3, 6, 12, 13, 14, 15};
#elif defined __aarch64__
static const int preserved[] = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29};
#endif

struct search {
    struct wire_caller *caller;
    struct address_range c_library;
    uintptr_t frame, exit, start_main;
    uintptr_t callee; /* the function of the frame before */
    bool is_found, has_left_c_library;
    size_t frames_left; /* a fiber's stack can end in anything */
};

static void take_frame(struct wire_caller *caller, struct _Unwind_Context *context)
{
    caller->stack = _Unwind_GetCFA(context);
    for (size_t i = 0; i < LENGTH_OF(preserved); i++)
        caller->registers[i] = _Unwind_GetGR(context, preserved[i]);
}

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *argument)
{
    struct search *search = argument;
    struct wire_caller *caller = search->caller;
    uintptr_t pc = _Unwind_GetIP(context), stack = _Unwind_GetCFA(context);
    if (!pc)
        return _URC_END_OF_STACK;
    /* Until the frame is found, each is better than none. Once main has returned, none counts. */
    if (!search->is_found || (!search->has_left_c_library && search->callee == search->start_main))
        take_frame(caller, context);
    search->is_found |= search->frame ? stack > search->frame : search->callee == search->exit;
    bool is_in_c_library = range_contains(search->c_library, pc);
    search->has_left_c_library |= search->is_found && !is_in_c_library;
    /* A signal stack can lie above the frames that the signal interrupted. */
    if (stack < caller->stack)
        caller->stack = stack;
    /* The main stack begins in the program's _start, and that of makecontext in the C library. */
    caller->is_fiber = is_in_c_library;
    search->callee = _Unwind_GetRegionStart(context);
    return --search->frames_left ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static uintptr_t c_library_function(const char *name)
{
    const image_symbol *symbol = image_find_function(next.c_library, name);
    return symbol ? next.c_library->l_addr + symbol->st_value : UINTPTR_MAX;
}

void caller_describe(struct wire_caller *caller, const void *frame)
{
    struct search search = {.caller = caller,
                            .c_library = image_range(next.c_library),
                            .frame = (uintptr_t)frame,
                            .exit = c_library_function("exit"),
                            .start_main = c_library_function("__libc_start_main")};
    *caller = (struct wire_caller){0};
    struct lane *lane = lane_enter(__builtin_frame_address(0));
    if (lane) {
        search.frames_left = walk_count_sound_frames(lane);
        lane_leave(lane);
    }
    if (search.frames_left)
        _Unwind_Backtrace(visit, &search);
    if (!search.is_found)
        caller->stack = (uintptr_t)&search;
}
