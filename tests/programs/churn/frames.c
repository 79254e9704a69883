/* Heavy frames and switches of scene, guilty and innocent. */
#include "cache.h"

enum { MANY = 486 };

static void *volatile blocks[3 * MANY];

__attribute__((noinline)) static void allocate(int index, size_t bytes)
{
    blocks[index] = malloc(bytes);
}

static void free_blocks(int count)
{
    for (int i = 0; i < count; i++)
        free(blocks[i]);
}

static void work(int frames)
{
    for (int frame = 0; frame < frames; frame++) {
        for (int i = 0; i < 10; i++) {
            allocate(0, 32);
            free_blocks(1);
        }
        track_frame();
    }
}

static void heap(void)
{
    work(30);
    for (int i = 0; i < MANY; i++)
        allocate(i, 100); /* heap burst */
    free_blocks(MANY);
    work(30);
}

static void build_path(int index)
{
    allocate(3 * index, 24);
    allocate(3 * index + 1, 48);
    allocate(3 * index + 2, 96);
}

static void caller(void)
{
    work(30);
    for (int i = 0; i < MANY; i++)
        build_path(i); /* caller */
    free_blocks(3 * MANY);
    work(30);
}

static void huge(void)
{
    work(30);
    allocate(0, (size_t)64 * KIB * KIB); /* huge */
    free_blocks(1);
    work(30);
}

static void make_clones(void)
{
    for (int i = 1; i <= MANY; i++) {
        allocate(i, 2 * KIB);
        track_create(blocks[i], "Graph", "ai/patrol.graph", 2 * KIB); /* clones */
    }
}

static void drop_clones(void)
{
    for (int i = 1; i <= MANY; i++) {
        track_destroy(blocks[i]);
        free(blocks[i]);
    }
}

static void clones(void)
{
    work(30);
    make_clones();
    work(30);
    drop_clones();
    work(30);
}

static void clones_after_a_cycle(void)
{
    for (int cycle = 0; cycle < 8; cycle++) {
        if (cycle == 5)
            make_clones();
        work(20);
        track_cycle("menu");
    }
    drop_clones();
}

static void sparkle(int frames)
{
    for (int frame = 0; frame < frames; frame++) {
        for (int i = 0; i < 300; i++) {
            track_create(&frame, "Spark", NULL, 16);
            track_destroy(&frame);
        }
        track_frame();
    }
}

static void clones_among_sparks(void)
{
    sparkle(20);
    make_clones();
    sparkle(20);
    drop_clones();
}

static void mass_unload(void)
{
    struct asset *level[300];
    get_many(level, 300, "level", KIB);
    work(30);
    put_many(level, 300); /* mass unload */
    work(30);
}

static void pool(void)
{
    static char bullets[400][16];
    track_create(bullets, "Pool", "bullets", sizeof bullets);
    for (int frame = 0; frame < 60; frame++) {
        int count = frame == 20 ? 400 : 4;
        for (int i = 0; i < count; i++)
            track_pool_alloc(bullets, bullets[i], sizeof bullets[i]); /* pool burst */
        track_pool_reset(bullets);
        track_frame();
    }
    track_destroy(bullets);
}

static void switch_scenes(bool overlaps, bool marks_loading)
{
    static struct asset *old[150], *new[150];
    get_many(old, 150, "forest", 64 * KIB);
    work(20);
    if (marks_loading)
        track_loading_begin();
    if (!overlaps)
        put_many(old, 150);
    if (!marks_loading)
        track_cycle("menu");
    get_many(new, 120, "cave", 64 * KIB); /* new scene */
    if (overlaps)
        put_many(old, 150); /* old scene */
    if (marks_loading)
        track_loading_end();
    work(20);
    put_many(new, 120);
}

static void overlap(void)
{
    switch_scenes(true, true);
}

static void overlap_then_mass_unload(void)
{
    for (int i = 0; i < 300; i++) {
        char key[32];
        snprintf(key, sizeof key, "parts/%d.bin", i);
        if (i == 150) {
            work(20);
            track_loading_begin();
        }
        track_create(track_id("part", i), "Part", key, 64 * KIB);
    }
    track_loading_end();
    work(2);
    for (int i = 0; i < 300; i++) {
        if (i == 150)
            work(20);
        track_destroy(track_id("part", i));
    }
}

static void loading(void)
{
    switch_scenes(false, true);
}

static void beside_a_cycle(void)
{
    switch_scenes(false, false);
}

static void stream(void)
{
    struct asset *ring[8];
    for (int i = 0; i < 200; i++) {
        char key[32];
        snprintf(key, sizeof key, "chunks/%d.bin", i);
        struct asset *next = get(key, 256 * KIB);
        if (i >= 8)
            put(ring[i % 8]);
        ring[i % 8] = next;
        work(1);
    }
    put_many(ring, 8);
}

static void every_other_frame(void)
{
    for (int frame = 0; frame < 30; frame++) {
        for (int i = 0; i < MANY; i++)
            allocate(i, 100);
        free_blocks(MANY);
        play(2);
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"heap", heap},
        {"caller", caller},
        {"huge", huge},
        {"clones", clones},
        {"clones-among-sparks", clones_among_sparks},
        {"mass-unload", mass_unload},
        {"pool", pool},
        {"overlap", overlap},
        {"overlap-then-mass-unload", overlap_then_mass_unload},
        {"loading", loading},
        {"beside-a-cycle", beside_a_cycle},
        {"stream", stream},
        {"every-other-frame", every_other_frame},
        {"clones-after-a-cycle", clones_after_a_cycle},
        {0},
    };
    return run_scenario(scenarios, argv[argc - 1]);
}
