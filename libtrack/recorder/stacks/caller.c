/*
 * The frames of exit lie where main's were, and their unused slots still hold its pointers. So
 * those frames are unwound, and only what the program had before the call counts as a root.
 */
#include "recorder/stacks/caller.h"

#include "recorder/hooks/next.h"
#include "recorder/lane.h"

#include <string.h>
#include <unwind.h>

struct search {
    struct wire_caller *caller;
    struct address_range c_library;
    uintptr_t frame, exit, quick_exit, start_main;
    uintptr_t callee; /* the function of the frame before */
    bool is_found, has_left_c_library;
    size_t frames_left; /* a fiber's stack can end in anything */
};

static void take_frame(struct wire_caller *caller, struct _Unwind_Context *context)
{
    caller->stack = _Unwind_GetCFA(context);
    caller->frame = (struct wire_frame){.pc = _Unwind_GetIP(context) - 1};
    wire_frame_set(&caller->frame, WIRE_STACK_REGISTER, caller->stack);
    for (int number = 0, count = 0; number < WIRE_SAVED_REGISTERS; number++) {
        if (!(WIRE_PRESERVED_REGISTERS >> number & 1))
            continue;
        caller->registers[count] = _Unwind_GetGR(context, number);
        wire_frame_set(&caller->frame, (unsigned)number, caller->registers[count++]);
    }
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
    search->is_found |=
        search->frame ? stack > search->frame
                      : search->callee == search->exit || search->callee == search->quick_exit;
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
                            .quick_exit = (uintptr_t)quick_exit,
                            .start_main = c_library_function("__libc_start_main")};
    *caller = (struct wire_caller){0};
    struct lane *lane = lane_enter(__builtin_frame_address(0));
    if (lane) {
        search.frames_left = walk_count_sound_frames(lane);
        lane_leave(lane);
    }
    if (search.frames_left)
        _Unwind_Backtrace(visit, &search);
    if (!search.is_found) {
        caller->stack = (uintptr_t)&search;
        caller->frame.pc = 0;
    }
}

/* After a crash the program's own frames may be damaged, so only the C library's are unwound. */
struct library_search {
    struct wire_caller *caller;
    struct address_range c_library;
    uintptr_t interrupted_pc, callee;
    bool has_reached_interruption;
};

/* Functions that hold no pointer, but whose frames have unused slots with the program's old ones.
 */
static bool holds_nothing(uintptr_t function)
{
    static const char *const names[] = {"abort", "__assert_fail", "raise",  "kill",
                                        "pause", "sleep",         "usleep", "nanosleep"};
    for (size_t i = 0; i < LENGTH_OF(names); i++)
        if (function == c_library_function(names[i]))
            return true;
    return false;
}

static _Unwind_Reason_Code visit_library(struct _Unwind_Context *context, void *argument)
{
    struct library_search *search = argument;
    uintptr_t pc = _Unwind_GetIP(context);
    if (search->has_reached_interruption && holds_nothing(search->callee)) {
        *search->caller = (struct wire_caller){.is_fiber = search->caller->is_fiber,
                                               .handler_stack = search->caller->handler_stack};
        take_frame(search->caller, context);
    }
    search->has_reached_interruption |= pc == search->interrupted_pc;
    search->callee = _Unwind_GetRegionStart(context);
    return !search->has_reached_interruption || range_contains(search->c_library, pc)
               ? _URC_NO_REASON
               : _URC_END_OF_STACK;
}

/* Gives the address of the next instruction, or 0 if the thread is not in a system call. */
static uintptr_t take_registers(struct wire_caller *caller, const mcontext_t *machine)
{
#if defined __x86_64__
    enum { RED_ZONE_BYTES = 128, CALL_BYTES = 2, EXTENDED_STATE_AT = 464 };
    for (int i = 0; i <= REG_RCX; i++)
        caller->registers[i] = (uint64_t)machine->gregs[i];
    caller->stack = (uint64_t)machine->gregs[REG_RSP] - RED_ZONE_BYTES;
    /* The instruction leaves its own end in rcx, and the kernel steps back over it to restart. */
    uint64_t pc = (uint64_t)machine->gregs[REG_RIP], after_call = (uint64_t)machine->gregs[REG_RCX];
    if (after_call == pc || after_call == pc + CALL_BYTES)
        return pc;
    uintptr_t vectors = (uintptr_t)machine->fpregs;
    const struct _fpx_sw_bytes *extended = (const void *)(vectors + EXTENDED_STATE_AT);
    if (vectors)
        caller->vectors = (struct wire_span){
            vectors, vectors + (extended->magic1 == FP_XSTATE_MAGIC1 ? extended->xstate_size
                                                                     : sizeof *machine->fpregs)};
    return 0;
#else
    const uint32_t system_call = 0xd4000001;
    memcpy(caller->registers, machine->regs, sizeof machine->regs);
    caller->stack = machine->sp;
    caller->vectors = (struct wire_span){(uintptr_t)machine->__reserved, (uintptr_t)(machine + 1)};
    const uint32_t *code = (const uint32_t *)machine->pc;
    bool is_readable = range_contains(image_range(next.c_library), machine->pc);
    return is_readable && (code[0] == system_call || code[-1] == system_call) ? machine->pc : 0;
#endif
}

static void take_interrupted_frame(struct wire_frame *frame, const mcontext_t *machine)
{
    frame->known = WIRE_GENERAL_REGISTERS;
    frame->is_interrupted = true;
#if defined __x86_64__
    static const uint8_t places[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                     REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                     REG_R12, REG_R13, REG_R14, REG_R15};
    for (size_t i = 0; i < LENGTH_OF(places); i++)
        frame->registers[i] = (uint64_t)machine->gregs[places[i]];
    frame->pc = (uint64_t)machine->gregs[REG_RIP];
#else
    memcpy(frame->registers, machine->regs, sizeof machine->regs);
    frame->registers[WIRE_STACK_REGISTER] = machine->sp;
    frame->pc = machine->pc;
#endif
}

void caller_describe_interrupted(struct wire_caller *caller, const ucontext_t *context)
{
    *caller = (struct wire_caller){0};
    struct library_search search = {.caller = caller,
                                    .c_library = image_range(next.c_library),
                                    .interrupted_pc =
                                        take_registers(caller, &context->uc_mcontext)};
    struct address_range alternate = {(uintptr_t)context->uc_stack.ss_sp,
                                      context->uc_stack.ss_size};
    /* One of the program's handlers was running, and its stack may be an array on another. */
    caller->is_fiber = range_contains(alternate, caller->stack);
    if (!caller->is_fiber && range_contains(alternate, (uintptr_t)context))
        caller->handler_stack =
            (struct wire_span){alternate.start, alternate.start + alternate.bytes};
    if (range_contains(search.c_library, search.interrupted_pc))
        _Unwind_Backtrace(visit_library, &search);
    take_interrupted_frame(&caller->frame, &context->uc_mcontext);
}
