/* Works out DWARF's descriptions of where a local is. */
#ifndef COLLECTOR_TYPES_LOCATIONS_H
#define COLLECTOR_TYPES_LOCATIONS_H

#include "types/variables.h"

/* A frame, with what its module's DWARF says of it. */
struct activation {
    const struct graph_frame *frame;
    uint64_t pc;   /* in the ELF file */
    uint64_t base; /* from which its function counts the places of locals; 0 if unknown */
};

uint64_t location_of_base(const struct activation *activation, Dwarf_Die *function);

/* Appends a struct variable_place for each piece whose place or value is known. */
void location_of_variable(const struct activation *activation, Dwarf_Attribute *location,
                          struct variable variable, GArray *places);

#endif
