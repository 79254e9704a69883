/* What the thread that asks for a scan still holds: its registers and the live part of its stack.
 */
#ifndef RECORDER_CALLER_H
#define RECORDER_CALLER_H

#include "wire/scan.h"

#include <ucontext.h>

/* As of its call to the function whose frame is `frame`; with NULL, to exit or quick_exit. */
void caller_describe(struct wire_caller *caller, const void *frame);

/* In a signal handler: as it was interrupted. */
void caller_describe_interrupted(struct wire_caller *caller, const ucontext_t *context);

/* As of now, without unwinding, which would not fit every stack that calls malloc. */
static inline __attribute__((always_inline)) void caller_describe_here(struct wire_caller *caller)
{
    *caller = (struct wire_caller){.stack = (uintptr_t)caller};
#ifdef __x86_64__
    static const unsigned numbers[] = {WIRE_STACK_REGISTER, 3, 6, 12, 13, 14, 15};
    uint64_t pc;
    __asm__ volatile("mov %%rsp, (%1); mov %%rbx, 8(%1); mov %%rbp, 16(%1); mov %%r12, 24(%1);"
                     "mov %%r13, 32(%1); mov %%r14, 40(%1); mov %%r15, 48(%1); lea -1(%%rip), %0"
                     : "=a"(pc)
                     : "d"(caller->registers)
                     : "memory");
    caller->frame.pc = pc;
    for (unsigned i = 0; i < sizeof numbers / sizeof *numbers; i++)
        wire_frame_set(&caller->frame, numbers[i], caller->registers[i]);
#endif
}

#endif
