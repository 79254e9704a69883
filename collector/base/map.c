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

static size_t mapped_bytes(const struct map *map)
{
    size_t bytes = map->capacity * map->entry_size;
    return bytes < HUGE_PAGE / 2 ? 0 : (bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
}

/* calloc would touch the memory before it could be given huge pages. */
static char *map_huge(size_t bytes)
{
    char *start =
        mmap(NULL, bytes + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        g_error("out of memory for a table of %zu bytes", bytes);
    size_t skipped = -(uintptr_t)start % HUGE_PAGE;
    if (skipped)
        munmap(start, skipped);
    munmap(start + skipped + bytes, HUGE_PAGE - skipped);
    ask_for_huge_pages(start + skipped, bytes);
    return start + skipped;
}

void map_clear(struct map *map)
{
    if (mapped_bytes(map))
        munmap(map->entries, mapped_bytes(map));
    else
        g_free(map->entries);
    *map = (struct map){.entry_size = map->entry_size};
}

void map_empty(struct map *map)
{
    if (map->count)
        memset(map->entries, 0, map->capacity * map->entry_size);
    map->count = 0;
}

void map_rebuild(struct map *map, size_t capacity, bool (*keep)(const void *entry))
{
    struct map old = *map;
    map->capacity = MAX(capacity, SMALLEST_CAPACITY);
    map->count = 0;
    map->entries = mapped_bytes(map) ? map_huge(mapped_bytes(map))
                                     : g_malloc0_n(map->capacity, map->entry_size);
    for (size_t index = 0; index < old.capacity; index++) {
        const uint64_t *entry = map_at(&old, index);
        if (*entry && (!keep || keep(entry))) {
            memcpy(map_probe(map, *entry), entry, map->entry_size);
            map->count++;
        }
    }
    map_clear(&old);
}

void map_grow(struct map *map)
{
    map_rebuild(map, map->capacity * 2, NULL);
}

void map_reserve(struct map *map, size_t count)
{
    map_rebuild(map, MAX(count, map->count) * 2, NULL);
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
