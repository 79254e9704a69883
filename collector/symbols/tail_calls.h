/* Finds the jumps by which an optimized function leaves the stack before its callee returns. */
#ifndef COLLECTOR_TAIL_CALLS_H
#define COLLECTOR_TAIL_CALLS_H

#include "symbols/elf_file.h"

#include <glib.h>

struct tail_call {
    uint64_t last_byte; /* of the jump */
    bool allocates;     /* it goes to malloc or the like, which no stack shows */
};

/* Appends the tail calls of a function and of what is inlined into it. */
void tail_calls_list(const struct elf_file *module, Dwarf_Die *function, GArray *calls);

/* The bytes at an ELF address; NULL unless they are in the file and it is for x86-64. */
const uint8_t *code_at(const struct elf_file *module, uint64_t address, size_t bytes);

/* Where the direct call or jump that ends at `last_byte` goes; 0 if there is none. */
uint64_t branch_target(const struct elf_file *module, uint64_t last_byte, bool is_jump);

#endif
