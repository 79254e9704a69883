/* Many records of one size, without a header each, that can all be visited and freed at once. */
#ifndef COLLECTOR_SLAB_H
#define COLLECTOR_SLAB_H

#include <stddef.h>

struct slab {
    size_t item_size;
    struct slab_page *pages;
    void *free_items;
};

#define SLAB_OF(type) ((struct slab){.item_size = sizeof(type)})

/* Zeroed. */
void *slab_take(struct slab *slab);

/* Overwrites the item's first word and leaves the rest. */
void slab_give(struct slab *slab, void *item);

/* `finish`, unless NULL, sees every item that was ever taken, given back or not. */
void slab_clear(struct slab *slab, void (*finish)(void *item));

#endif
