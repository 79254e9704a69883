/* The debug information of one module, as typing needs it. Addresses are those in the ELF file. */
#ifndef COLLECTOR_TYPES_MODULE_H
#define COLLECTOR_TYPES_MODULE_H

#include "base/spans.h"
#include "symbols/debug_info.h"
#include "symbols/symtab.h"

/* What the modules of a run share. */
struct type_commons {
    GStringChunk *strings; /* so that equal names are one pointer */
    const GArray *loads;   /* of the process being typed, which may define what a module declares */
};

struct type_module {
    struct elf_file *file, *debug_file; /* the second only if it is separate */
    struct type_commons *commons;

    /* From type_module_read on. */
    struct debug_info *info;
    struct symtab *functions, *variables;
    GHashTable *types; /* by the address of their entry */
    struct type_index *index;
    bool is_damaged, is_rewritten;
};

/* Where a process had a module with types. */
struct typed_load {
    struct wire_span span;
    uint64_t bias;
    struct type_module *module;
};

/* Takes hold of the files, but reads little. NULL if they have no DWARF. */
struct type_module *type_module_open(const char *path, const char *build_id,
                                     struct type_commons *commons, size_t *copy_budget);
void type_module_free(struct type_module *module);

/* Call this before each use. False if the DWARF is unusable, or its file has been rewritten. */
bool type_module_read(struct type_module *module);

/* Interns a text and frees it. */
const char *type_commons_keep(struct type_commons *commons, char *text);

/* `loads` is in order of address. Gives NULL if none is around `address`. */
const struct typed_load *load_around(const GArray *loads, uint64_t address);

#endif
