/* Keeps a file that replaces another as private as that one was. */
#ifndef RECORD_FILE_ACCESS_H
#define RECORD_FILE_ACCESS_H

/*
 * Gives `file` the owner, group, mode and access list of `model`, or less access where that is not
 * allowed. Create it with the mode 0600: whoever opens it earlier could read it later.
 */
void file_copy_access(const char *model, int file);

#endif
