/* What an executable file is, as far as recording it goes. Safe in a vfork child. */
#ifndef WIRE_PROGRAM_H
#define WIRE_PROGRAM_H

#include <stdbool.h>
#include <stddef.h>

enum wire_program {
    WIRE_PROGRAM_ORDINARY, /* also scripts and what cannot be read */
    WIRE_PROGRAM_STATIC,
    WIRE_PROGRAM_FOREIGN, /* 32-bit, or for another processor */
    WIRE_PROGRAM_PRIVILEGED,
    WIRE_PROGRAM_NEEDS_ASAN,
    WIRE_PROGRAM_JUDGED_APART, /* a track gate inside the run records it instead */
};

enum wire_program wire_program_inspect(const char *path);

/* The file that execvp would run: `name` itself, or a path built in `buffer`. */
const char *wire_program_find(const char *name, char *buffer, size_t size);

#endif
