/* Names the block, global or object that a holding variable lies in. */
#ifndef COLLECTOR_PLACES_H
#define COLLECTOR_PLACES_H

#include "objects/model.h"

GHashTable *places_new(void);

/* `freed` is 0 for a live block. */
struct holder_place *place_of_block(struct objects *objects, const struct holder_memory *memory,
                                    stack_id freed);

/* The object that lay at `start`, or had its data there, if it ended since the holder's take. */
struct object *place_ended_container(const struct objects *objects, const struct holder *holder,
                                     uint64_t start);

/* Locates the holders that are new or, at the process's end, all of them. */
void places_search(struct objects *objects, bool is_end);

/* Stores the place if it is not stored yet. NULL gives 0. */
uint32_t place_keep(const struct objects *objects, struct holder_place *place);

#endif
