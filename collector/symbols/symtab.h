/* The functions or the variables of an ELF symbol table, by address. */
#ifndef COLLECTOR_SYMTAB_H
#define COLLECTOR_SYMTAB_H

#include "symbols/elf_file.h"

struct symtab;

/* Reads the fullest table of the two files, either of which may be NULL. */
struct symtab *symtab_new(const struct elf_file *module, const struct elf_file *debug,
                          bool variables);
void symtab_free(struct symtab *symtab);

/* The raw symbol whose extent contains `address`, or NULL. `inside` may be NULL. */
const char *symtab_find(const struct symtab *symtab, uint64_t address, uint64_t *inside);

/* The other symbols there besides `known`, without versions and with spaces between; or NULL. */
char *symtab_aliases(const struct symtab *symtab, uint64_t address, const char *known);

/* Visits the symbols that start with `prefix`, by their addresses, until `visit` gives true. */
typedef bool symbol_visitor(uint64_t address, void *context);
void symtab_each_with_prefix(struct symtab *symtab, const char *prefix, symbol_visitor *visit,
                             void *context);

#endif
