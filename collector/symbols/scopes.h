/* Which function of a compilation unit, and which calls inlined into it, cover an address. */
#ifndef COLLECTOR_SCOPES_H
#define COLLECTOR_SCOPES_H

#include <elfutils/libdw.h>
#include <glib.h>

struct code_scope {
    Dwarf_Die die;
    struct code_scope *caller; /* NULL for the function itself */
};

struct scopes;

struct scopes *scopes_new(const Dwarf_Die *unit);
void scopes_free(struct scopes *scopes);

/* The innermost scope, or NULL. Only as much of the unit is indexed as the answer needs. */
struct code_scope *scopes_find(struct scopes *scopes, uint64_t address);

/* Adds an entry's code to a table of ranges.h. False if it has none. */
bool add_die_ranges(GArray *ranges, Dwarf_Die *die, uint64_t value);

#endif
