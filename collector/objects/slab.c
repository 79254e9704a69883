/* Hands out records from pages, which start small, since most processes have no objects. */
#include "objects/slab.h"

#include <glib.h>
#include <string.h>

enum { FIRST_PAGE_ITEMS = 16, LARGEST_PAGE_ITEMS = 16384 };

struct slab_page {
    struct slab_page *next;
    size_t used, capacity;
    char items[];
};

static struct slab_page *add_page(struct slab *slab)
{
    size_t items =
        slab->pages ? MIN(slab->pages->capacity * 2, LARGEST_PAGE_ITEMS) : FIRST_PAGE_ITEMS;
    struct slab_page *page = g_malloc(sizeof *page + items * slab->item_size);
    *page = (struct slab_page){.next = slab->pages, .capacity = items};
    return slab->pages = page;
}

void *slab_take(struct slab *slab)
{
    void *item = slab->free_items;
    if (item) {
        memcpy(&slab->free_items, item, sizeof item);
    } else {
        struct slab_page *page = slab->pages;
        if (!page || page->used == page->capacity)
            page = add_page(slab);
        item = page->items + page->used++ * slab->item_size;
    }
    return memset(item, 0, slab->item_size);
}

void slab_give(struct slab *slab, void *item)
{
    memcpy(item, &slab->free_items, sizeof item);
    slab->free_items = item;
}

void slab_clear(struct slab *slab, void (*finish)(void *item))
{
    while (slab->pages) {
        struct slab_page *page = slab->pages;
        for (size_t i = 0; finish && i < page->used; i++)
            finish(page->items + i * slab->item_size);
        slab->pages = page->next;
        g_free(page);
    }
    slab->free_items = NULL;
}
