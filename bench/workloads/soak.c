/*
 * A long run over a steady live set, which keeps one block in each cycle and frees all at the end.
 * Usage: soak CYCLES. A cycle is 1,000 frames of 1,000 events each.
 */
#include <stdint.h>
#include <stdlib.h>
#include <track.h>

enum { FRAMES = 1000, REPLACEMENTS = 498, LIVE_BLOCKS = 1 << 16, ENTITIES = 2048, DEPTH = 10 };

static void *live[LIVE_BLOCKS];
static void **kept;
static uint32_t state = 1;
static volatile int turns;

static uint32_t next_random(void)
{
    state = state * 1664525 + 1013904223;
    return state >> 8;
}

/* Two calls at each level give 1,024 distinct stacks. */
__attribute__((noinline)) static void *allocate(uint32_t route, int depth)
{
    void *block;
    if (depth == 0) {
        block = malloc(16 + next_random() % 240);
        turns = 0;
    } else if (route & 1) {
        block = allocate(route >> 1, depth - 1);
        turns = 1;
    } else {
        block = allocate(route >> 1, depth - 1);
        turns += 2;
    }
    return block;
}

static void replace_entity(uint64_t frame)
{
    if (frame >= ENTITIES) {
        track_unref(track_id("Entity", frame - ENTITIES), live);
        track_destroy(track_id("Entity", frame - ENTITIES));
    }
    track_create(track_id("Entity", frame), "Entity", NULL, 128);
    track_ref(track_id("Entity", frame), live);
}

static void play_frame(uint64_t frame)
{
    uint32_t route = next_random();
    for (int i = 0; i < REPLACEMENTS; i++) {
        void **slot = &live[next_random() % LIVE_BLOCKS];
        free(*slot);
        *slot = allocate(route + i % 8, DEPTH);
    }
    replace_entity(frame);
    track_frame();
}

__attribute__((noinline)) static void keep_one(void)
{
    void **block = malloc(48);
    if (!block)
        abort();
    *block = kept;
    kept = block;
}

int main(int argc, char **argv)
{
    long cycles = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    uint64_t frame = 0;
    for (long cycle = 0; cycle < cycles; cycle++) {
        for (int i = 0; i < FRAMES; i++)
            play_frame(frame++);
        keep_one();
        track_cycle("level");
    }
    for (uint64_t left = frame > ENTITIES ? frame - ENTITIES : 0; left < frame; left++) {
        track_unref(track_id("Entity", left), live);
        track_destroy(track_id("Entity", left));
    }
    for (int i = 0; i < LIVE_BLOCKS; i++)
        free(live[i]);
    for (void **next; kept; kept = next) {
        next = *kept;
        free(kept);
    }
    return 0;
}
