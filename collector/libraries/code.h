/* Reads the x86-64 code of a stopped process, to learn what a call passes. */
#ifndef COLLECTOR_LIBRARIES_CODE_H
#define COLLECTOR_LIBRARIES_CODE_H

#include "capture/memory.h"

struct code *code_new(struct memory *memory, const struct areas *areas);
void code_free(struct code *code);

/* Where the call that returns to this address went, past its PLT entry; 0 if that is not known. */
uint64_t code_callee(struct code *code, uint64_t return_address);

/* These err towards a use. Only a read of all 64 bits counts as that of a pointer. */
bool code_takes_pointer(struct code *code, uint64_t function);

enum result_use { RESULT_DROPPED, RESULT_RETURNED, RESULT_KEPT };
enum result_use code_result_use(struct code *code, uint64_t return_address, unsigned register_bit);

#endif
