/* Where one pointer is at a place in x86-64 code, and what each instruction does with it. */
#ifndef COLLECTOR_CUSTODY_TRAIL_H
#define COLLECTOR_CUSTODY_TRAIL_H

#include "libraries/instructions.h"

enum { TRAIL_SLOTS = 5, RESULT_REGISTERS = BIT_OF(RAX) | BIT_OF(RDX) };

enum {
    ARGUMENT_REGISTERS =
        BIT_OF(RDI) | BIT_OF(RSI) | BIT_OF(RDX) | BIT_OF(RCX) | BIT_OF(R8) | BIT_OF(R9)
};

/* What the processor's flags tell. */
enum question {
    ASKS_OTHER,
    ASKS_IF_NULL,
    ASKS_OF_CONTENTS,        /* a word that was read through the pointer */
    ASKS_OF_NOTHING_TO_KEEP, /* the tag beside a pointer, or the stack's guard word */
};

/* Compared as bytes. Sets of registers are bits. */
struct trail {
    uint64_t at;
    int32_t slots[TRAIL_SLOTS]; /* words of the stack frame that have the pointer; 0 is none */
    uint16_t registers;         /* these have the pointer, or one a little further on */
    uint16_t loaded, lowered;   /* a word that was read through it; such a word less one */
    uint16_t tags;              /* the other half of a result that takes two registers */
    uint16_t question;
    uint16_t is_put_in_rax; /* and nothing was done with rax since, so it is meant as the result */
};

enum handling {
    HANDLING_NONE, /* copies and tests too */
    HANDLING_READ,
    HANDLING_PASSED,
    HANDLING_STORED,
    HANDLING_RELEASED, /* it lowers a word of the object */
    HANDLING_RETURNED,
};

/* Just after a call that gave the pointer in `registers`. */
struct trail trail_of_result(uint64_t return_address, unsigned registers);

/* Just after the instruction at `address`, which changes the object's count. */
struct trail trail_of_update(struct code *code, uint64_t address);

/* Just after a call that was given the pointer first, and may have returned it. */
struct trail trail_of_argument(struct code *code, uint64_t return_address);

/*
 * The instruction that worked out the address which a call was given in one register. False unless
 * that is the address of a variable or a field. `function` makes the call, and is 0 if unknown.
 */
bool trail_find_address(struct code *code, uint64_t function, uint64_t return_address,
                        unsigned argument, struct instruction *found);

/* Just after a call that wrote the pointer there. It is cold unless that is a local variable. */
struct trail trail_of_variable(uint64_t return_address, const struct instruction *address);

/* The register through which an instruction writes a word of something, or 0. */
unsigned written_through(const struct instruction *instruction, bool *is_first_word);

/* Moves on to the next instruction in memory. */
enum handling trail_step(struct trail *trail, const struct instruction *instruction);

bool trail_has_argument(const struct trail *trail);

/* The pointer is nowhere. */
bool trail_is_cold(const struct trail *trail);

#endif
