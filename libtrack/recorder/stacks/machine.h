/* What a stack walk must know of the processor and of the kernel's signal frames. */
#ifndef RECORDER_MACHINE_H
#define RECORDER_MACHINE_H

#include "recorder/system.h"

#include <signal.h>
#include <stddef.h>
#include <ucontext.h>

#ifdef __aarch64__

#define SIGNAL_FRAME_PLACE(name) (sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.name))
enum {
    SIGNAL_FRAME_SP = SIGNAL_FRAME_PLACE(sp),
    SIGNAL_FRAME_FP = SIGNAL_FRAME_PLACE(regs[29]),
    SIGNAL_FRAME_PC = SIGNAL_FRAME_PLACE(pc),
    SIGNAL_FRAME_LINK = SIGNAL_FRAME_PLACE(regs[30]),
};

/* Without the signature of pointer authentication. */
ALWAYS_INLINE uint64_t machine_code_address(uint64_t return_address)
{
    register uint64_t link __asm__("x30") = return_address;
    __asm__("hint #7" : "+r"(link)); /* xpaclri, which older processors skip */
    return link;
}

/* Where handlers return to. It may have no unwind rule, or lie in no module. */
static inline bool machine_returns_from_signal(uint64_t pc)
{
    enum { PAGE_BYTES = 4096 };
    const uint32_t *code = (const uint32_t *)pc, load_rt_sigreturn = 0xd2801168, call = 0xd4000001;
    return pc % sizeof *code == 0 && pc % PAGE_BYTES < PAGE_BYTES - sizeof *code &&
           system_page_is_readable(pc) && code[0] == load_rt_sigreturn && code[1] == call;
}

#else

#define SIGNAL_FRAME_PLACE(name) offsetof(ucontext_t, uc_mcontext.gregs[name])
enum {
    SIGNAL_FRAME_SP = SIGNAL_FRAME_PLACE(REG_RSP),
    SIGNAL_FRAME_FP = SIGNAL_FRAME_PLACE(REG_RBP),
    SIGNAL_FRAME_PC = SIGNAL_FRAME_PLACE(REG_RIP),
    SIGNAL_FRAME_LINK = 0, /* there is none */
};

ALWAYS_INLINE uint64_t machine_code_address(uint64_t return_address)
{
    return return_address;
}

/* The C library's unwind rules say so. */
static inline bool machine_returns_from_signal(uint64_t pc)
{
    (void)pc;
    return false;
}

#endif

#endif
