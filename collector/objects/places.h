/* Names the block or global that a holding variable lies in. */
#ifndef COLLECTOR_PLACES_H
#define COLLECTOR_PLACES_H

#include "objects/model.h"

GHashTable *places_new(void);

/* `freed` is 0 for a live block. */
struct holder_place *place_of_block(struct objects *objects, const struct holder_memory *memory,
                                    stack_id freed);
struct holder_place *place_of_global(struct objects *objects, const char *name);

/* Stores the place if it is not stored yet. NULL gives 0. */
uint32_t place_keep(const struct objects *objects, struct holder_place *place);

#endif
