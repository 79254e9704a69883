/* The functions that an ELF file defines, found by the names that people give them. */
#ifndef COLLECTOR_FUNCTIONS_H
#define COLLECTOR_FUNCTIONS_H

#include "probes/prologue.h"
#include "symbols/elf_file.h"

#include <glib.h>

struct function {
    const char *symbol;
    uint64_t address, size;
    bool is_indirect; /* the symbol is that of a resolver, which picks the code at load time */
    bool is_exported;
};

/* What the compiler has made of a function. */
enum function_form {
    FORM_WHOLE,
    FORM_CHANGED, /* a copy with other arguments */
    FORM_PART,    /* the rest of it, after its beginning was inlined */
};

struct functions;

/* `debug` may be NULL. Both files must outlive the result. */
struct functions *functions_new(const struct elf_file *file, const struct elf_file *debug);
void functions_free(struct functions *functions);

/*
 * Appends the matches, as struct function. A pattern is a shell pattern for a symbol, or for a C++
 * name with or without its namespaces and classes. Without `may_be_cxx`, a plain name is quick.
 */
void functions_find(struct functions *functions, const char *pattern, bool may_be_cxx,
                    GArray *found);

/* The same for a pattern of symbols alone, which need not be demangled. */
void functions_find_symbol(struct functions *functions, const char *pattern, GArray *found);

bool functions_are_only_exported(const struct functions *functions); /* the file is stripped */
Dwarf *functions_dwarf(struct functions *functions);                 /* or NULL */

/* Matches as functions_find does, a name from the debug information. */
bool function_name_matches(const char *pattern, const char *name);

/* False if the debug information surely has no such function. It is quick. */
bool functions_may_describe(const struct functions *functions, const char *pattern);

void drop_template_arguments(char *name);

enum function_form function_form(const struct function *function);

/* `bytes` is NULL if the function is not in the file's code. */
struct function_code functions_code(const struct functions *functions,
                                    const struct function *function);

/* Whether the debug information says that the function was also inlined. */
bool functions_was_inlined(struct functions *functions, const struct function *function);

#endif
