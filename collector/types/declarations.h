/*
 * DWARF gives a variable in memory one place for its whole block, where it holds garbage until its
 * declaration has run. Only lines can tell when that is.
 */
#ifndef COLLECTOR_TYPES_DECLARATIONS_H
#define COLLECTOR_TYPES_DECLARATIONS_H

#include "symbols/debug_info.h"

/* How far a function, which may be inlined, has come. */
struct progress {
    uint64_t line;    /* 0 if it is unknown */
    uint32_t resumed; /* bit N: the statement may have begun N lines earlier */
    bool is_entering; /* its parameters may not have been stored yet */
};

/* Of the function that has code at `pc` itself. */
struct progress progress_at(struct debug_info *info, Dwarf_Die *function, uint64_t pc);

/* Of the function into which `call` was inlined. */
struct progress progress_of_caller(Dwarf_Die *call);

bool progress_has_set(struct progress progress, Dwarf_Die *variable);

#endif
