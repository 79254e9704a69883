/* A module's machine code, with the names of what it calls. */
#ifndef COLLECTOR_CODE_FILE_H
#define COLLECTOR_CODE_FILE_H

#include "symbols/symtab.h"

#include <glib.h>

struct code_file {
    struct elf_file *elf;
    struct symtab *functions;
    GHashTable *imports;  /* the address of a slot of the GOT to its struct import */
    GHashTable *pointers; /* the address of a variable to the function that it first points at */
};

struct import {
    const char *name;
    uint64_t address; /* if the module defines it itself, or 0 */
};

/* Takes over `elf`. */
struct code_file *code_file_new(struct elf_file *elf);
void code_file_free(struct code_file *file);

/* The symbol of the function that starts at `address`, or NULL. */
const char *code_file_function(const struct code_file *file, uint64_t address);

/* The symbol of what the call that ends at `last_byte` goes to, also through the PLT, or NULL. */
const char *code_file_callee(const struct code_file *file, uint64_t last_byte);

#endif
