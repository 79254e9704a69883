/* How to get from a frame to its caller's, in the few shapes that compilers use. */
#ifndef RECORDER_RULE_H
#define RECORDER_RULE_H

#include "recorder/stacks/eh_frame.h"

/* The frame pointer, fp, is rbp or x29. */
enum rule_shape {
    RULE_OUTERMOST, /* also code without unwind information: we do not guess */
    RULE_UNUSUAL,   /* needs the general unwinder */
    RULE_SP,        /* the caller's stack pointer is sp + offset */
    RULE_FP,        /* it is fp + offset */
    RULE_REALIGNED, /* it is stored at fp + offset */
    RULE_SIGNAL,    /* the kernel's signal frame is at sp */
};

enum rule_fp {
    RULE_FP_UNCHANGED,
    RULE_FP_SAVED,       /* fp_words from the caller's stack pointer */
    RULE_FP_SAVED_AT_FP, /* fp_words from fp */
    RULE_FP_LOST,
};

enum { RULE_RETURN_IN_REGISTER = 0 }; /* as return_words */

/* One word, so that the cache can exchange it whole. */
struct rule {
    unsigned shape : 3;
    unsigned fp : 2;
    signed offset : 27;
    int16_t fp_words;
    int16_t return_words; /* from the caller's stack pointer to the return address */
};

/* Reads the rule at `pc` from a module's .eh_frame_hdr. Takes no lock and little stack. */
struct rule rule_from_unwind_tables(struct bytes module, const void *eh_frame_hdr, uintptr_t pc);

#endif
