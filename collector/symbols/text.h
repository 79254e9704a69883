/* The forms in which names and paths are stored. Results are new strings of valid UTF-8. */
#ifndef COLLECTOR_SYMBOLS_TEXT_H
#define COLLECTOR_SYMBOLS_TEXT_H

/* A mangled name, qualified but without parameters, return type or ABI tags. Otherwise NULL. */
char *demangled_name(const char *symbol);

/* Any ELF symbol as the programmer wrote it: demangled, with no version or clone suffix. */
char *source_name(const char *symbol);

/* `file` as seen from the compiler's `folder`, which may be NULL, without "." and "..". */
char *source_path(const char *folder, const char *file);

#endif
