/* Decoded instructions, for the files that follow paths through code. */
#ifndef COLLECTOR_LIBRARIES_INSTRUCTIONS_H
#define COLLECTOR_LIBRARIES_INSTRUCTIONS_H

#include "libraries/code.h"

#include <Zydis/Decoder.h>

#define BIT_OF(name) (1U << (ZYDIS_REGISTER_##name - ZYDIS_REGISTER_RAX))

struct instruction {
    ZydisDecodedInstruction is;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    uint64_t start, end;
};

bool instruction_decode(struct code *code, uint64_t address, struct instruction *instruction);

/* Of a direct branch, or one through a variable such as a GOT entry; otherwise 0. */
uint64_t instruction_target(struct code *code, const struct instruction *branch);

/* A trap, or a call that seems not to return. */
bool instruction_is_dead_end(struct code *code, const struct instruction *instruction);

/* A jump to a function of another module. */
bool instruction_leaves_function(struct code *code, const struct instruction *jump);

/* 0 unless it is a whole general register. */
unsigned register_bit(ZydisRegister name);
unsigned registers_written(const struct instruction *instruction);

#endif
