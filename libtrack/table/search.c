/* Walks over resources. The marks lie in the resources, so a walk needs no memory. */
#include "table/search.h"

struct search trk_search_from(struct resource *start)
{
    static uint64_t searches;
    struct search search = {.number = ++searches};
    trk_search_add(&search, start);
    return search;
}

void trk_search_add(struct search *search, struct resource *resource)
{
    if (!resource || resource->last_search == search->number)
        return;
    resource->last_search = search->number;
    resource->next_to_visit = search->pending;
    search->pending = resource;
}

void trk_search_add_needs(struct search *search, struct resource *resource)
{
    LIST_EACH (at, &resource->needs)
        trk_search_add(search, ITEM_OF(at, struct dependency, in_needs)->needed);
}

struct resource *trk_search_next(struct search *search)
{
    struct resource *resource = search->pending;
    if (resource)
        search->pending = resource->next_to_visit;
    return resource;
}
