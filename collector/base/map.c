/* Growing, shrinking and removal for the open-addressing map. */
#include "base/map.h"

#include <glib.h>
#include <string.h>
#include <sys/mman.h>

enum { SMALLEST_CAPACITY = 16, HUGE_PAGE = 2 << 20 };

/* Entries are hit at random, so a large table misses the TLB unless it has huge pages. */
void ask_for_huge_pages(void *start, size_t bytes)
{
    size_t skipped = -(uintptr_t)start % HUGE_PAGE;
    if (bytes >= skipped + HUGE_PAGE)
        madvise((char *)start + skipped, (bytes - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

static void rebuild(struct map *map, size_t capacity)
{
    struct map old = *map;
    map->capacity = MAX(capacity, SMALLEST_CAPACITY);
    map->entries = g_malloc0_n(map->capacity, map->entry_size);
    ask_for_huge_pages(map->entries, map->capacity * map->entry_size);
    MAP_EACH (uint64_t, entry, &old)
        memcpy(map_probe(map, *entry), entry, map->entry_size);
    g_free(old.entries);
}

void map_grow(struct map *map)
{
    rebuild(map, map->capacity * 2);
}

void map_reserve(struct map *map, size_t count)
{
    rebuild(map, MAX(count, map->count) * 2);
}

void map_filter(struct map *map, bool (*keep)(const void *entry, void *context), void *context)
{
    MAP_EACH (uint64_t, entry, map) {
        if (!keep(entry, context)) {
            *entry = 0;
            map->count--;
        }
    }
    rebuild(map, map->count * 5 / 2);
}

void map_clear(struct map *map)
{
    g_free(map->entries);
    *map = (struct map){.entry_size = map->entry_size};
}

static size_t index_of(const struct map *map, const void *entry)
{
    return (size_t)((const char *)entry - map->entries) / map->entry_size;
}

void *map_next(const struct map *map, const void *entry)
{
    if (!map->entries)
        return NULL;
    char *end = (char *)map_at(map, map->capacity);
    char *next = entry ? (char *)entry + map->entry_size : map->entries;
    for (; next < end; next += map->entry_size)
        if (*(uint64_t *)(void *)next)
            return next;
    return NULL;
}

static size_t distance(const struct map *map, size_t from, size_t to)
{
    return to >= from ? to - from : to + map->capacity - from;
}

/* Moves later entries of the same run back into the hole, so that no tombstones build up. */
void map_remove(struct map *map, void *entry)
{
    size_t hole = index_of(map, entry);
    for (size_t index = hole;;) {
        index = index + 1 == map->capacity ? 0 : index + 1;
        uint64_t *next = map_at(map, index);
        if (*next == 0)
            break;
        if (distance(map, map_home(map, *next), index) >= distance(map, hole, index)) {
            memcpy(map_at(map, hole), next, map->entry_size);
            hole = index;
        }
    }
    memset(map_at(map, hole), 0, map->entry_size);
    map->count--;
}
