/* Descriptors of the processes that stand beside the program, which it must not notice. */
#ifndef COLLECTOR_FILES_H
#define COLLECTOR_FILES_H

#include <stdbool.h>
#include <stddef.h>

/* A pair of packet sockets that close on exec and are never a standard stream. Sets errno. */
bool files_connect(int ends[2]);

/* Closes all but `kept`, and points the standard streams at /dev/null. */
void files_give_up(const int *kept, size_t count, bool keeps_stderr);

#endif
