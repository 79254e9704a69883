/* What can be found only by going through all the units of a module. */
#ifndef COLLECTOR_TYPES_INDEX_H
#define COLLECTOR_TYPES_INDEX_H

#include "types/module.h"

struct static_variable {
    uint64_t address; /* in the ELF file, or in the module's thread-local block */
    Dwarf_Die die;
};

/* Each half is built when it is first asked about. */
struct type_index *type_index_new(struct type_module *module);
void type_index_free(struct type_index *index);

/* The last variable that starts at or before an address, or NULL. */
struct static_variable *type_index_variable(struct type_index *index, uint64_t address);
GArray *type_index_thread_locals(struct type_index *index); /* struct static_variable */

/* The struct, class or union with this qualified name. NULL if there is none, or several differ. */
Dwarf_Die *type_index_definition(struct type_index *index, const char *name);

#endif
