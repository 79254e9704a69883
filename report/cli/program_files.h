/* Keeps an output from replacing a program, a library or a source file. */
#ifndef REPORT_PROGRAM_FILES_H
#define REPORT_PROGRAM_FILES_H

#include "core/context.h"

/* By its contents and name. That needs no record, and covers sources that no stack passes through.
 */
bool program_files_check_kind(const char *path, GError **error);

/* By its identity with the files that the record names. `source_root` may be NULL. */
bool program_files_check_recorded(const char *path, struct context *context,
                                  const char *source_root, GError **error);

/* An ELF file, or a script that names its interpreter. */
bool program_files_is_program(const char *path);

#endif
