/* The invariants of the hash map. */
#include "base/map.h"

const char *map_flaw(const struct map *map)
{
    size_t count = 0;
    MAP_EACH (uint64_t, key, map)
        count++;
    if (count != map->count)
        return "a map's count is not the number of its entries";
    if (count && count == map->capacity)
        return "a map has no empty entry at which a search would end";
    MAP_EACH (uint64_t, key, map)
        if (map_probe(map, *key) != key)
            return "a search for a map's key does not lead to its entry";
    return NULL;
}
