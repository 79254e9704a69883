/* Turns an address into source frames, with a file's DWARF. */
#ifndef COLLECTOR_DEBUG_INFO_H
#define COLLECTOR_DEBUG_INFO_H

#include "symbols/die_names.h"
#include "symbols/scopes.h"

#include <glib.h>

/* What is unknown is NULL or 0. */
struct source_frame {
    const char *function;
    const char *file;
    uint32_t line;
    const char *linkage_name; /* the function as the compiler wrote it down, so maybe mangled */
};

struct debug_info;

/*
 * NULL if the DWARF is unusable; `problem`, unless it is NULL, then says why. `file` must outlive
 * it. The text of frames is kept in `strings`.
 * Unless it `is_whole`, only the entries that the functions below give may be read.
 */
struct debug_info *debug_info_new(struct elf_file *file, GStringChunk *strings, bool is_whole,
                                  const char **problem);
void debug_info_free(struct debug_info *info);

/* Appends the frames at `address`, innermost first; none if no unit covers it. */
void debug_info_frames(struct debug_info *info, uint64_t address, GArray *frames);

/* Why `address` has no line, unless it was simply compiled without; else NULL. */
const char *debug_info_problem(struct debug_info *info, uint64_t address);

/* The innermost function at `address`, inlined or not, or NULL. */
struct code_scope *debug_info_scope(struct debug_info *info, uint64_t address);

/* The unit that has the lines of `address`, or NULL. */
Dwarf_Die *debug_info_unit(struct debug_info *info, uint64_t address);

Dwarf *debug_info_dwarf(const struct debug_info *info);
struct die_names *debug_info_names(const struct debug_info *info);

/* The entry of the function around `address`, or NULL. */
Dwarf_Die *debug_info_function(struct debug_info *info, uint64_t address);

#endif
