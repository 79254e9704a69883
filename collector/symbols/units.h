/* Which compilation unit covers an address. */
#ifndef COLLECTOR_UNITS_H
#define COLLECTOR_UNITS_H

#include "symbols/scopes.h"
#include "symbols/sections.h"

struct unit {
    Dwarf_Die die;      /* has the line table; in split DWARF this is the skeleton */
    const char *folder; /* where the compiler ran, or NULL */
    struct scopes *scopes;
};

struct units;

struct units *units_new(const struct elf_file *file, Dwarf *dwarf, struct sections *sections);
void units_free(struct units *units);

/* The unit, ready for libdw to read, or NULL. */
struct unit *units_find(struct units *units, uint64_t address);

/* Whether one that was needed so far could not be read. */
bool units_are_damaged(const struct units *units);

#endif
