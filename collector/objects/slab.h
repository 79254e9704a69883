/* Many records of one size, without a header each, that can all be visited and freed at once. */
#ifndef COLLECTOR_SLAB_H
#define COLLECTOR_SLAB_H

#include <stddef.h>
#include <stdint.h>

/* Half the size of a pointer. 0 is none. */
typedef uint32_t slab_id;

/* Page N has the ids whose highest bit is N. The first few are left out. */
enum { SLAB_FIRST_PAGE = 4, SLAB_PAGES = 32 };

struct slab {
    size_t item_size;
    uint64_t used;
    void *free_items;
    char *pages[SLAB_PAGES];
};

#define SLAB_OF(type) ((struct slab){.item_size = sizeof(type)})

/* Zeroed. */
void *slab_take(struct slab *slab);

/* Overwrites the item's first word and leaves the rest. */
void slab_give(struct slab *slab, void *item);

/* `finish`, unless NULL, sees every item that was ever taken, given back or not. */
void slab_clear(struct slab *slab, void (*finish)(void *item));

slab_id slab_id_of(const struct slab *slab, const void *item);

static inline unsigned slab_page_of(slab_id id)
{
    return SLAB_PAGES - 1 - (unsigned)__builtin_clz(id);
}

/* For an id that is not 0. */
static inline void *slab_item(const struct slab *slab, slab_id id)
{
    unsigned page = slab_page_of(id);
    return slab->pages[page] + (id - (1U << page)) * slab->item_size;
}

static inline void *slab_at(const struct slab *slab, slab_id id)
{
    return id ? slab_item(slab, id) : NULL;
}

#endif
