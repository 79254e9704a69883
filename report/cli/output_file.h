/* A file that a command writes, or standard output. */
#ifndef REPORT_OUTPUT_FILE_H
#define REPORT_OUTPUT_FILE_H

#include "input/error.h"

#include <stdio.h>

struct output {
    FILE *file;
    const char *path; /* NULL for standard output */
    char *target, *draft;
};

/* Whether `path` means standard output. */
bool output_is_standard(const char *path);

/* Asked first, so that a wrong path does not cost a long run or analysis. */
bool output_can_write(const char *path, GError **error);

/*
 * A file is replaced only by output_close, and only if all of it was written. A record is never
 * replaced. NULL and "-" mean standard output. From now on a closed pipe is an error, not a signal,
 * so start no program of the user's after this.
 */
bool output_open(struct output *output, const char *path, GError **error);
bool output_close(struct output *output, GError **error);
void output_abandon(struct output *output);

#endif
