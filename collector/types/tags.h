/* The types that objects tell about themselves, through a pointer into a module. */
#ifndef COLLECTOR_TYPES_TAGS_H
#define COLLECTOR_TYPES_TAGS_H

#include "types/type.h"

/* Addresses are those in the ELF file. Each gives NULL if the address is nothing of the kind. */

/* The class whose objects start with a pointer to this place in a vtable. */
struct type *type_of_vtable(struct type_module *module, uint64_t address);

/* What a std::function or std::any holds if this function is its manager. */
struct type *type_of_manager(struct type_module *module, uint64_t address);

/* The same, for any function of such a manager's class. */
struct type *type_managed_by(struct type_module *module, Dwarf_Die *function);

/* `function` may be NULL. */
struct type *class_of_method(struct type_module *module, Dwarf_Die *function);

#endif
