/*
 * The assembly between a hooked function and the C code. A caller that the compiler has seen
 * together with the function may rely on any register, so every register is kept.
 */
#ifndef RECORDER_PROBES_ENTRY_H
#define RECORDER_PROBES_ENTRY_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __x86_64__
enum { REGISTER_ARGUMENTS = 6, RESULT_REGISTER = 6, SCRATCH_REGISTERS = 9 };
#else
enum { REGISTER_ARGUMENTS = 8, RESULT_REGISTER = 0, SCRATCH_REGISTERS = 16 };
#endif

enum { SAVED_REGISTERS = 20, CALL_IS_NOT_WRAPPED = -1 };

/* It lies on the stack, and ends in a frame record, which is followed by the stack arguments. */
struct call {
    uint64_t after[SAVED_REGISTERS];
    uint64_t before[SAVED_REGISTERS];
    uint64_t hook;
    const void *resume;
    uint64_t frame[2];
};

/* Gives how many stack words to pass on if probe_after is wanted, or CALL_IS_NOT_WRAPPED. */
long probe_before(struct call *call);
void probe_after(struct call *call);

void probe_entry(void);
void probe_thunks(void);
void probe_returned(void); /* where a wrapped function returns to */

void entry_prepare(void);

/* Lets code that keeps to the general registers call code that does not. */
void call_saving_vectors(void (*function)(void *), void *argument);

#define ASSEMBLY_TEXT(token) #token
#define ASSEMBLY_NUMBER(macro) ASSEMBLY_TEXT(macro)
#define ASSEMBLY_LABEL(name) ".globl " #name "\n.hidden " #name "\n" #name ":\n"
#define ASSEMBLY_BEGIN(name) \
    ".text\n.p2align 4\n.type " #name ", %function\n" ASSEMBLY_LABEL(name) ".cfi_startproc\n"
#define ASSEMBLY_END(name) ".cfi_endproc\n.size " #name ", . - " #name "\n"

#endif
