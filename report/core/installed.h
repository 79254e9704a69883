/* Tells, by their paths, the files that came with the system or from a package manager. */
#ifndef REPORT_INSTALLED_H
#define REPORT_INSTALLED_H

#include <stdbool.h>
#include <viz.h>

/* A program or library of the distribution. */
bool is_system_file(const char *path);

/* The frame is in somebody else's library, in a process that runs `executable`. */
bool is_installed_library(const struct viz_frame *frame, const char *executable);

/* The file's name without its folder. */
const char *file_name_of(const char *path);

#endif
