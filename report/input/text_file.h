/* The one way in for files that people write. */
#ifndef REPORT_TEXT_FILE_H
#define REPORT_TEXT_FILE_H

#include "input/error.h"

enum { TEXT_FILE_LIMIT_MIB = 64 };

/*
 * Gives UTF-8 without a byte order mark, with \n ending each line. UTF-16 and UTF-32 are converted;
 * any other encoding is refused. Errors begin with the file's name.
 */
char *text_file_read(const char *path, GError **error);
char *text_file_decode(const char *name, const char *bytes, size_t size, GError **error);

#endif
