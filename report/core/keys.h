/* Tells which spellings of a key name the same file. */
#ifndef REPORT_HISTORY_KEYS_H
#define REPORT_HISTORY_KEYS_H

#include <glib.h>
#include <stdbool.h>

char *key_fold_case(const char *key);

/* In one case, with forward slashes and without "./", "x/.." or doubled slashes. */
char *key_normalize(const char *key);

/* The length of a normalized key without its extension. A number, as in "enemy.2", is none. */
size_t key_stem_length(const char *normalized);

bool key_is_path(const char *key);

#endif
