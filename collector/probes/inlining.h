/* Asks the debug information whether calls can go past the hooks at some functions' entries. */
#ifndef COLLECTOR_PROBES_INLINING_H
#define COLLECTOR_PROBES_INLINING_H

#include "probes/functions.h"

struct inlining_question {
    const struct elf_file *file;
    const GArray *functions;     /* struct function */
    GHashTable *hooked;          /* the addresses of other functions in which a copy does no harm */
    const char *const *own_code; /* patterns for further ones, or NULL */
    bool reads_all;              /* even of a large program; a header may define the functions */
};

/* Gives why they can, or NULL. */
char *inlining_find(Dwarf *dwarf, const struct inlining_question *question);

#endif
