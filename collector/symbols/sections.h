/*
 * Prepares a file's debug sections for libdw, which would otherwise inflate all of them in full.
 * Those that naming does not need are hidden, and the two largest are inflated only as far as
 * they are read. Whoever lets libdw read a unit must reach it first.
 */
#ifndef COLLECTOR_SECTIONS_H
#define COLLECTOR_SECTIONS_H

#include "symbols/elf_file.h"

enum lazy_section { SECTION_INFO, SECTION_LINE, LAZY_SECTIONS };

struct sections;

/* With `is_whole`, nothing is hidden or put off. */
struct sections *sections_new(struct elf_file *file, bool is_whole);
void sections_free(struct sections *sections);

#define DEBUG_INFO_IS_DAMAGED "its debug information is damaged, or in a form that cannot be read"

/* Why some of what was to be inflated so far could not be, or NULL. */
const char *sections_problem(const struct sections *sections);

/* Makes the unit that starts at `offset`, and all before it, readable. */
void sections_reach_unit(struct sections *sections, enum lazy_section which, uint64_t offset);
void sections_reach_end(struct sections *sections, enum lazy_section which);

/* Reads the length that starts a unit. Returns the size of that field, or 0 if it does not fit. */
size_t read_unit_length(const unsigned char *unit, size_t available, uint64_t *length);

#endif
