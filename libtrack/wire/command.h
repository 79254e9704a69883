/* A command line as it is recorded: without the arguments that could be secrets. */
#ifndef WIRE_COMMAND_H
#define WIRE_COMMAND_H

#include <stdbool.h>
#include <stddef.h>

struct wire_command {
    /* As in /proc/PID/cmdline. A last word without its terminator was cut, and words[bytes] is 0.
     */
    const char *words;
    size_t bytes;
    const char *executed; /* the program's path, since the first word can be any text */
    bool keeps_arguments;
};

/*
 * Joins the words with spaces, as far as they fit. Unless all are kept, "..." stands for whatever
 * is not the program, an option's name, or a file that exists as seen from the working folder.
 * Allocates nothing, reaches no cancellation point, and may set errno.
 */
void wire_command_write(const struct wire_command *command, char *line, size_t size);

#endif
