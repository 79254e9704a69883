/*
 * The hash map for the collector's large and hot tables: open addressing, with entries stored in
 * place. An entry is any struct that starts with a nonzero uint64_t key. Entry pointers last
 * until the next insertion or removal. Everything else uses GLib's containers.
 */
#ifndef COLLECTOR_MAP_H
#define COLLECTOR_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct map {
    char *entries;
    size_t entry_size;
    size_t capacity;
    size_t count;
};

#define MAP_OF(type) ((struct map){.entry_size = sizeof(type)})

/* Visits each entry, in no order. The body must not insert or remove. */
#define MAP_EACH(type, entry, map) \
    for (__typeof__(type) *(entry) = map_next(map, NULL); (entry); (entry) = map_next(map, entry))

void map_clear(struct map *map);
void map_empty(struct map *map); /* and keeps its memory */
void map_remove(struct map *map, void *entry);
void *map_next(const struct map *map, const void *entry);
void map_grow(struct map *map);

/* See validate.h. */
const char *map_flaw(const struct map *map);

/* Copying one map into a smaller one piles its entries up; this makes room for them all first. */
void map_reserve(struct map *map, size_t count);

/* For any large array that is hit at random. */
void ask_for_huge_pages(void *start, size_t bytes);

/* Drops the entries that `keep` rejects, unless it is NULL. The rest must fit `capacity`. */
void map_rebuild(struct map *map, size_t capacity, bool (*keep)(const void *entry));

static inline uint64_t hash_word(uint64_t word)
{
    word *= 0x9e3779b97f4a7c15U;
    return (word ^ word >> 32) * 0xd6e8feb86659fd93U;
}

/* A nonzero map key for two words. Two pairs share one about as often as two 64-bit guesses. */
static inline uint64_t key_of_two(uint64_t first, uint64_t second)
{
    uint64_t mixed = hash_word(first);
    uint64_t key = hash_word(mixed ^ mixed >> 29) + second;
    return key ? key : 1;
}

static inline bool map_is_full(const struct map *map)
{
    return map->count * 4 >= map->capacity * 3;
}

static inline size_t map_home(const struct map *map, uint64_t key)
{
    return (size_t)((unsigned __int128)hash_word(key) * map->capacity >> 64);
}

static inline uint64_t *map_at(const struct map *map, size_t index)
{
    return (uint64_t *)(void *)(map->entries + index * map->entry_size);
}

/* The entry with this key, or the empty one where it belongs. */
static inline uint64_t *map_probe(const struct map *map, uint64_t key)
{
    size_t index = map_home(map, key);
    uint64_t *entry = map_at(map, index);
    while (*entry != key && *entry != 0) {
        index = index + 1 == map->capacity ? 0 : index + 1;
        entry = map_at(map, index);
    }
    return entry;
}

static inline void *map_find(const struct map *map, uint64_t key)
{
    if (map->count == 0)
        return NULL;
    uint64_t *entry = map_probe(map, key);
    return *entry ? entry : NULL;
}

/* Finds the entry, or adds one that is zero apart from its key. */
static inline void *map_insert(struct map *map, uint64_t key)
{
    if (map_is_full(map))
        map_grow(map);
    uint64_t *entry = map_probe(map, key);
    if (*entry == 0) {
        *entry = key;
        map->count++;
    }
    return entry;
}

/* As a function of its own, GCC would find that it has no effect and drop each call. */
static inline __attribute__((always_inline)) void map_prefetch(const struct map *map, uint64_t key)
{
    enum { USUAL_PROBE_BYTES = 48 };
    if (!map->entries)
        return;
    const char *home = (const char *)map_at(map, map_home(map, key));
    __builtin_prefetch(home, 1);
    __builtin_prefetch((const void *)((uintptr_t)home + USUAL_PROBE_BYTES), 1);
}

#endif
