/* A set of addresses that can list those in a range, quickly when there are none. */
#ifndef COLLECTOR_ADDRESS_SET_H
#define COLLECTOR_ADDRESS_SET_H

#include "base/map.h"

#include <glib.h>

enum { ADDRESS_SET_LEVELS = 3 };

struct address_set {
    struct map levels[ADDRESS_SET_LEVELS];
};

void address_set_init(struct address_set *set);
void address_set_clear(struct address_set *set);
void address_set_add(struct address_set *set, uint64_t address);
void address_set_remove(struct address_set *set, uint64_t address);

/* Replaces the uint64_t elements of `found` with the members in [start, start + bytes). */
void address_set_find(const struct address_set *set, uint64_t start, uint64_t bytes, GArray *found);

static inline bool address_set_is_empty(const struct address_set *set)
{
    return set->levels[0].count == 0;
}

#endif
