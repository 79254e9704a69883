/* The way into and out of a hook on AArch64, where calls arrive only through thunks. */
#include "recorder/probes/entry.h"
#include "recorder/probes/hooks.h"

#ifdef __aarch64__

#include <stddef.h>

_Static_assert(offsetof(struct call, frame) == 336 && offsetof(struct call, before) == 160,
               "the assembly knows this layout");

/* clang-format off */
__asm__(
    ".macro transfer how, base\n"
    "    \\how x0, x1, [x29, #\\base]\n"
    "    \\how x2, x3, [x29, #\\base + 16]\n"
    "    \\how x4, x5, [x29, #\\base + 32]\n"
    "    \\how x6, x7, [x29, #\\base + 48]\n"
    "    \\how x8, x9, [x29, #\\base + 64]\n"
    "    \\how q0, q1, [x29, #-464]\n"
    "    \\how q2, q3, [x29, #-432]\n"
    "    \\how q4, q5, [x29, #-400]\n"
    "    \\how q6, q7, [x29, #-368]\n"
    ".endm\n"

    ".macro drop_frame\n"
    "    mov sp, x29\n"
    "    ldp x29, x30, [sp], #16\n"
    "    .cfi_def_cfa sp, 0\n"
    "    .cfi_restore x29\n"
    "    .cfi_restore x30\n"
    ".endm\n"

    /* The hook's number is in x17, which the linker's veneers may change too. */
    ASSEMBLY_BEGIN(probe_entry)
    "    stp x29, x30, [sp, #-16]!\n"
    "    .cfi_def_cfa_offset 16\n"
    "    .cfi_offset x29, -16\n"
    "    .cfi_offset x30, -8\n"
    "    mov x29, sp\n"
    "    .cfi_def_cfa_register x29\n"
    "    sub sp, sp, #464\n"
    "    str x17, [x29, #-16]\n"
    "    transfer stp, -176\n"
    "    sub x0, x29, #336\n"
    "    bl probe_before\n"
    "    ldr x17, [x29, #-8]\n"
    "    tbz x0, #63, 1f\n"
    "    transfer ldp, -176\n"
    "    .cfi_remember_state\n"
    "    drop_frame\n"
    "    br x17\n"
    "    .cfi_restore_state\n"

    "1:  add x1, x0, #1\n"
    "    and x1, x1, #-2\n"
    "    sub sp, sp, x1, lsl #3\n"
    "    add x2, x29, #16\n"
    "    b 3f\n"
    "2:  ldr x1, [x2, x0, lsl #3]\n"
    "    str x1, [sp, x0, lsl #3]\n"
    "3:  subs x0, x0, #1\n"
    "    b.pl 2b\n"
    "    transfer ldp, -176\n"
    "    blr x17\n"
    ASSEMBLY_LABEL(probe_returned)
    "    transfer stp, -336\n"
    "    sub x0, x29, #336\n"
    "    bl probe_after\n"
    "    transfer ldp, -336\n"
    "    drop_frame\n"
    "    ret\n"
    ASSEMBLY_END(probe_entry)

    ASSEMBLY_BEGIN(probe_thunks)
    ".set number, 0\n"
    ".rept " ASSEMBLY_NUMBER(THUNK_COUNT) "\n"
    "    hint #34\n" /* bti c */
    "    mov x17, #number\n"
    "    b probe_entry\n"
    "    .balign " ASSEMBLY_NUMBER(THUNK_BYTES) "\n"
    ".set number, number + 1\n"
    ".endr\n"
    ASSEMBLY_END(probe_thunks));
/* clang-format on */

void entry_prepare(void) {}

/* probe_entry has saved those that a call across modules may rely on. */
void call_saving_vectors(void (*function)(void *), void *argument)
{
    function(argument);
}

#endif
