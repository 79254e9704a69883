/* The command line under which a run is recorded; see wire/command.h. */
#ifndef COLLECTOR_COMMAND_LINE_H
#define COLLECTOR_COMMAND_LINE_H

#include <stdbool.h>
#include <sys/types.h>

char *command_line_of_words(char *const *words, bool keeps_arguments);

/* The path of a running process's program, or words in its place. */
char *command_line_executable(pid_t pid);

/* Of a running process that shares our working folder. `executable` is its path. */
char *command_line_of_process(pid_t pid, const char *executable, bool keeps_arguments);

#endif
