/* A walk over resources that visits each once. One runs at a time, under the tables' lock. */
#ifndef TABLE_SEARCH_H
#define TABLE_SEARCH_H

#include "table/model.h"

struct search {
    uint64_t number;
    struct resource *pending;
};

struct search trk_search_from(struct resource *start);
/* `resource` may be NULL. */
void trk_search_add(struct search *search, struct resource *resource);
void trk_search_add_needs(struct search *search, struct resource *resource);
/* NULL after the last. */
struct resource *trk_search_next(struct search *search);

#endif
