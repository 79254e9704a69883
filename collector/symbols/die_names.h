/* Names functions from their DWARF entries, the same whether they were inlined or not. */
#ifndef COLLECTOR_DIE_NAMES_H
#define COLLECTOR_DIE_NAMES_H

#include "symbols/result_kind.h"
#include "symbols/sections.h"

#include <glib.h>

struct die_names;

/* Names are kept in `strings`. */
struct die_names *die_names_new(struct sections *sections, GStringChunk *strings);
void die_names_free(struct die_names *names);

/* The name of a subprogram or inlined subroutine, or NULL. */
const char *die_names_function(struct die_names *names, Dwarf_Die *function);

/* Its mangled name if the entry has one, or else its name without scopes, or NULL. */
const char *die_names_linkage(struct die_names *names, Dwarf_Die *function);

/* The name of any other entry with its scopes, or NULL. */
const char *die_names_qualified(struct die_names *names, Dwarf_Die *die);

/* The entry in which another was declared, such as a method's class. */
bool die_names_parent(struct die_names *names, Dwarf_Die *die, Dwarf_Die *parent);

/* A numeric attribute of an entry, or else of what it is an instance of; 0 if there is none. */
uint64_t die_names_number(struct die_names *names, Dwarf_Die *die, unsigned attribute);

enum result_kind die_names_result(struct die_names *names, Dwarf_Die *function);

#endif
