/*
 * What every generated program shares: an asset with a plain count and no holders, and a worker
 * thread. For the baseline, each asset also pairs its takes and releases last in, first out.
 */
#ifndef BLAME_RUNTIME_H
#define BLAME_RUNTIME_H

#include <track.h>

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_LINES = 32, MOST_HELD = 4096, WINDOW = 6 };

struct asset {
    int count;
    unsigned char takers[MOST_HELD];
};

struct bag {
    struct asset *items[MOST_HELD];
    unsigned count;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t state;
static bool is_fixed;
static unsigned char taker;
static unsigned chances;
static long unpaired[MOST_LINES];

static inline unsigned below(unsigned limit)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(state >> 33) % limit;
}

/* True for `percent` of the calls, and for one early call whatever that is. */
static inline bool goes_wrong(unsigned percent, unsigned sure_call)
{
    bool is_chosen = below(100) < percent;
    return (++chances == sure_call || is_chosen) && !is_fixed;
}

static inline struct asset *asset_retain(struct asset *asset)
{
    pthread_mutex_lock(&lock);
    if (asset->count == MOST_HELD)
        abort();
    asset->takers[asset->count++] = taker;
    unpaired[taker]++;
    track_ref(asset, NULL);
    pthread_mutex_unlock(&lock);
    return asset;
}

static inline void asset_release(struct asset *asset)
{
    pthread_mutex_lock(&lock);
    track_unref(asset, NULL);
    unpaired[asset->takers[--asset->count]]--;
    if (asset->count == 0) {
        track_destroy(asset);
        free(asset);
    }
    pthread_mutex_unlock(&lock);
}

static inline struct asset *asset_new(void)
{
    struct asset *asset = (struct asset *)calloc(1, sizeof *asset);
    if (!asset)
        abort();
    track_create(asset, "Asset", NULL, sizeof *asset);
    return asset;
}

static inline void bag_add(struct bag *bag, struct asset *asset)
{
    if (bag->count == MOST_HELD)
        abort();
    bag->items[bag->count++] = asset;
}

/* Any one of them, so that holders overlap in no fixed order. */
static inline struct asset *bag_draw(struct bag *bag)
{
    unsigned index = below(bag->count);
    struct asset *asset = bag->items[index];
    bag->items[index] = bag->items[--bag->count];
    return asset;
}

static inline void on_thread(void *(*work)(void *))
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, NULL) != 0 || pthread_join(thread, NULL) != 0)
        abort();
}

/* Prints the number of the taking line that last in, first out would blame. */
static inline void print_baseline(void)
{
    int worst = 0;
    for (int line = 1; line < MOST_LINES; line++)
        worst = unpaired[line] > unpaired[worst] ? line : worst;
    printf("%d\n", worst);
}

#endif
