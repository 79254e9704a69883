/* Tells which line of a function became which in another build. */
#ifndef REPORT_DIFF_ALIGN_H
#define REPORT_DIFF_ALIGN_H

#include "commands/diff/pairs.h"

/* The lines of one function, as pairs that have only one side yet. */
struct function {
    GPtrArray *lines[SIDES];
};

/* Moves the lines to `pairs`, joined where they are the same one. */
void lines_align(const struct function *function, bool is_same_build, GPtrArray *pairs);

#endif
