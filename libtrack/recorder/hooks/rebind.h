/* Hooks a library's function without exporting its name. For a module that no thread uses yet. */
#ifndef RECORDER_REBIND_H
#define RECORDER_REBIND_H

#include "recorder/image.h"

/* Makes all later lookups of the symbol in its image give `replacement`, dlsym's included. */
bool rebind_definition(const struct link_map *image, image_symbol *symbol, void *replacement);

/* Makes all later lookups pass over the symbol, as the loader does with one that has no value. */
bool rebind_withdraw(const struct link_map *image, image_symbol *symbol);

/* Gives what a reference should lead to instead of `bound`, or NULL to leave it. */
typedef void *replacer(const char *name, const void *bound);

/* Corrects the references that are already bound. */
bool rebind_references(const struct link_map *image, replacer *replace);

#endif
