/* How to get from a frame to its caller's, in the few shapes that compilers use on x86-64. */
#ifndef RECORDER_RULE_H
#define RECORDER_RULE_H

#include "recorder/stacks/eh_frame.h"

enum rule_shape {
    RULE_OUTERMOST, /* also code without unwind information: we do not guess */
    RULE_UNUSUAL,   /* needs the general unwinder */
    RULE_SP,        /* the caller's stack pointer is rsp + offset */
    RULE_FP,        /* it is rbp + offset */
    RULE_REALIGNED, /* it is stored at rbp + offset */
    RULE_SIGNAL,    /* the kernel's ucontext_t is at rsp */
};

enum rule_fp {
    RULE_FP_UNCHANGED,
    RULE_FP_SAVED,       /* at the caller's stack pointer + fp_offset */
    RULE_FP_SAVED_AT_FP, /* at rbp + fp_offset */
    RULE_FP_LOST,
};

/* The return address is always just below the caller's stack pointer. */
struct rule {
    int32_t offset;
    int16_t fp_offset;
    uint8_t shape;
    uint8_t fp;
};

/* Reads the rule at `pc` from a module's .eh_frame_hdr. Takes no lock and little stack. */
struct rule rule_from_unwind_tables(struct bytes module, const void *eh_frame_hdr, uintptr_t pc);

#endif
