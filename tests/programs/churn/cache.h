/* A counted cache with only the core annotations, and the scenario table of the programs here. */
#ifndef CACHE_H
#define CACHE_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <track.h>

enum { KIB = 1024, SLOTS = 1024 };

struct asset {
    char key[48];
    int references;
};

static struct asset slots[SLOTS];

static inline struct asset *get(const char *key, size_t bytes)
{
    struct asset *found = NULL, *vacant = NULL;
    for (struct asset *slot = slots; slot < slots + SLOTS && !found; slot++) {
        if (!slot->references)
            vacant = vacant ? vacant : slot;
        else if (strcmp(slot->key, key) == 0)
            found = slot;
    }
    if (!found) {
        found = vacant;
        snprintf(found->key, sizeof found->key, "%s", key);
        track_create(found, "Texture", key, bytes);
    }
    found->references++;
    track_ref(found, NULL);
    return found;
}

static inline void put(struct asset *asset)
{
    track_unref(asset, NULL);
    if (--asset->references == 0)
        track_destroy(asset);
}

static inline void get_many(struct asset **assets, int count, const char *folder, size_t bytes)
{
    for (int i = 0; i < count; i++) {
        char key[48];
        snprintf(key, sizeof key, "%s/%d.png", folder, i);
        assets[i] = get(key, bytes);
    }
}

static inline void put_many(struct asset **assets, int count)
{
    for (int i = 0; i < count; i++)
        put(assets[i]);
}

static inline void play(int frames)
{
    for (int i = 0; i < frames; i++)
        track_frame();
}

struct scenario {
    const char *name;
    void (*run)(void);
};

static inline int run_scenario(const struct scenario *scenarios, const char *name)
{
    struct asset *font = get("ui/font.ttf", KIB), *cursor[2];
    get_many(cursor, 2, "cursor", KIB);
    while (scenarios->name && strcmp(scenarios->name, name ? name : "") != 0)
        scenarios++;
    if (scenarios->name)
        scenarios->run();
    put_many(cursor, 2);
    put(font);
    return scenarios->name ? EXIT_SUCCESS : EXIT_FAILURE;
}

#endif
