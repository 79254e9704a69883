/* The one way in for files that people write. */
#ifndef REPORT_TEXT_FILE_H
#define REPORT_TEXT_FILE_H

#include "input/error.h"

enum { TEXT_FILE_LIMIT_MIB = 64 };

/*
 * Gives UTF-8 without a byte order mark, with \n ending each line. UTF-16 and UTF-32 are converted
 * if they have a mark; any other encoding is refused. Errors begin with the file's name.
 */
char *text_file_read(const char *path, GError **error);
char *text_file_decode(const char *name, const char *bytes, size_t size, GError **error);

/* "name:line:column" of a byte in such a text. */
char *text_file_place(const char *name, const char *text, size_t offset);

/* Sets that error and gives false. */
bool text_file_lacks_memory(const char *name, GError **error);

#endif
