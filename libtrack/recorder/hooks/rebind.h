/* Hooks a library's function without exporting its name. For start-up, before any thread. */
#ifndef RECORDER_REBIND_H
#define RECORDER_REBIND_H

#include "recorder/image.h"

/* Makes all later lookups of the symbol in its image give `replacement`, dlsym's included. */
bool rebind_definition(const struct link_map *image, image_symbol *symbol, void *replacement);

/* Makes all later lookups pass over the symbol, as the loader does with one that has no value. */
bool rebind_withdraw(const struct link_map *image, image_symbol *symbol);

/* Corrects the references that are already bound. `replace` gives NULL for other names. */
bool rebind_references(const struct link_map *image, void *(*replace)(const char *name));

#endif
