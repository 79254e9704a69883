/* Hands out records from pages that double in size. Most processes have no objects at all. */
#include "objects/slab.h"

#include "base/map.h"

#include <glib.h>
#include <string.h>

enum { FIRST_ID = 1 << SLAB_FIRST_PAGE };

static size_t page_bytes(const struct slab *slab, unsigned page)
{
    return slab->item_size << page;
}

static void *take_unused(struct slab *slab)
{
    if (FIRST_ID + slab->used > UINT32_MAX)
        g_error("out of memory for objects and references");
    slab_id id = (slab_id)(FIRST_ID + slab->used++);
    unsigned page = slab_page_of(id);
    if (!slab->pages[page]) {
        slab->pages[page] = g_malloc(page_bytes(slab, page));
        ask_for_huge_pages(slab->pages[page], page_bytes(slab, page));
    }
    return slab_item(slab, id);
}

void *slab_take(struct slab *slab)
{
    void *item = slab->free_items;
    if (item)
        memcpy(&slab->free_items, item, sizeof item);
    return memset(item ?: take_unused(slab), 0, slab->item_size);
}

void slab_give(struct slab *slab, void *item)
{
    memcpy(item, &slab->free_items, sizeof item);
    slab->free_items = item;
}

/* From the newest page back, since each has half of what is left. */
slab_id slab_id_of(const struct slab *slab, const void *item)
{
    if (!item)
        return 0;
    for (unsigned page = slab_page_of((slab_id)(FIRST_ID + slab->used - 1));; page--) {
        size_t offset = (uintptr_t)item - (uintptr_t)slab->pages[page];
        if (offset < page_bytes(slab, page))
            return (1U << page) + (slab_id)(offset / slab->item_size);
    }
}

void slab_clear(struct slab *slab, void (*finish)(void *item))
{
    for (uint64_t i = 0; finish && i < slab->used; i++)
        finish(slab_item(slab, (slab_id)(FIRST_ID + i)));
    for (unsigned page = 0; page < SLAB_PAGES; page++)
        g_free(slab->pages[page]);
    *slab = (struct slab){.item_size = slab->item_size};
}
