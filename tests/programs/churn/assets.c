/* Reloads, storms and duplicates with the core annotations, and programs that only look alike. */
#include "cache.h"

static void flicker(int times)
{
    for (int i = 0; i < times; i++) {
        struct asset *icon = get("ui/icon.png", 4 * KIB); /* icon reload */
        play(2);
        put(icon); /* icon release */
        play(3);
        if (i % 10 == 9)
            track_cycle("menu");
    }
}

static void icon(void)
{
    flicker(40);
    put(get("credits.png", 100 * KIB));
}

static void icon_for_long(void)
{
    flicker(2000);
}

static void thrash(void)
{
    enum { ROOM = 100, TILES = 120, A_FRAME = 5 };
    static struct asset *ring[ROOM];
    for (int i = 0; i < TILES * 10; i++) {
        if (i >= ROOM && i % A_FRAME == 0)
            put_many(ring + i % ROOM, A_FRAME);
        char key[32];
        snprintf(key, sizeof key, "tiles/%d.png", i % TILES);
        ring[i % ROOM] = get(key, 4 * KIB); /* thrash */
        play(i % A_FRAME == A_FRAME - 1);
    }
    put_many(ring, ROOM);
}

static void visit(int frames, bool marks)
{
    for (int i = 0; i < 12; i++) {
        struct asset *level[20];
        get_many(level, 20, "level", 64 * KIB);
        play(frames);
        put_many(level, 20);
        if (marks)
            track_cycle("menu");
    }
}

static void visits(void)
{
    visit(5, true);
}

static void unmarked_visits(void)
{
    visit(40, false);
}

static void no_frames(void)
{
    visit(0, false);
}

static void storm(void)
{
    struct asset *sheets[17], *again[17];
    get_many(sheets, 17, "sheet", KIB);
    for (int frame = 0; frame < 5; frame++) {
        for (int sprite = 0; sprite < 247; sprite++) {
            get_many(again, 17, "sheet", KIB); /* storm */
            put_many(again, 17);
        }
        play(1);
    }
    put_many(sheets, 17);
}

static void spawn(int count)
{
    play(10);
    struct asset *mesh = get("goblin.mesh", 64 * KIB);
    for (int i = 1; i < count; i++)
        get("goblin.mesh", 64 * KIB); /* spawn */
    play(20);
    for (int i = 0; i < count; i++)
        put(mesh);
}

static void crowds(void)
{
    for (int level = 0; level < 8; level++) {
        spawn(500);
        track_cycle("menu");
    }
}

static void horde(void)
{
    track_loading_begin();
    spawn(12000);
    track_loading_end();
}

static void stampede(void)
{
    spawn(2001);
}

static void redraw(void)
{
    struct asset *sheet = get("sheet.png", KIB);
    for (int frame = 0; frame <= 4; frame++) {
        for (int i = 0; i < 100 && frame > 0; i++)
            put(sheet);
        for (int i = 0; i < 100 && frame < 4; i++)
            get("sheet.png", KIB); /* redraw */
        play(1);
    }
    put(sheet);
}

static void arenas(void)
{
    static char memory[2][16];
    for (int request = 0; request < 40; request++) {
        for (int i = 0; i < 2; i++) {
            track_create(memory[i], "Arena", "request", 64 * KIB);
            track_pool_alloc(memory[i], memory[i] + 1, 8);
        }
        track_destroy(memory[0]);
        track_destroy(memory[1]);
        play(1);
    }
}

static void instances(void)
{
    for (uint64_t frame = 0; frame < 200; frame++) {
        for (uint64_t i = 0; i < 30; i++)
            track_create(track_id("Spark", i), "Spark", i % 2 ? "spark" : "fx/spark.json", 48);
        for (uint64_t i = 0; i < 30; i++)
            track_create(track_id("Trail", i), "Spark", "fx/spark.json", 48);
        play(1);
        for (uint64_t i = 0; i < 30; i++) {
            track_destroy(track_id("Spark", i));
            track_destroy(track_id("Trail", i));
        }
    }
}

static void spellings(void)
{
    struct asset *held[8];
    held[0] = get("Textures/Hero.png", 64 * KIB);
    held[1] = get("textures/hero.jpg", 64 * KIB);
    held[2] = get("other/hero.png", 64 * KIB);
    const char *others[] = {"textures\\hero.PNG", "./ui/../textures//hero.png"};
    held[3] = get("sky.png", 8 * KIB);
    held[4] = get("sky.1", 8 * KIB);
    for (int i = 0; i < 2; i++)
        held[5 + i] = get(others[i], 64 * KIB); /* spelling */
    put(held[1]);
    held[1] = get("grass.png", 8 * KIB);
    held[7] = get("Grass", 8 * KIB); /* no extension */
    put_many(held, 8);
}

static void copies(void)
{
    play(10);
    for (uint64_t i = 0; i < 3; i++)
        track_create(track_id("Sound", i), "Sound", "step.wav", 10 * KIB); /* copies */
    play(10);
    for (uint64_t i = 0; i < 3; i++)
        track_destroy(track_id("Sound", i));
}

static void dress(const void *mesh, const void *skin)
{
    track_create(skin, "Skin", "boss.png", 64 * KIB);
    track_ref(skin, mesh);
}

static void leaked_copies(void)
{
    for (uint64_t level = 0; level < 4; level++) {
        const void *mesh = track_id("Mesh", level), *skin = track_id("Skin", level);
        track_create(mesh, "Mesh", "boss.mesh", 64 * KIB);
        dress(mesh, skin);
        track_ref(mesh, NULL); /* leak */
        play(20);
    }
}

static void hot_reload(void)
{
    track_create(track_id("Shader", 0), "Shader", "water.glsl", 64 * KIB);
    for (uint64_t version = 1; version <= 6; version++) {
        play(50);
        track_create(track_id("Shader", version), "Shader", "water.glsl", 64 * KIB);
        track_destroy(track_id("Shader", version - 1));
    }
    play(50);
    track_destroy(track_id("Shader", 6));
}

static void teardown(void)
{
    struct asset *level[10];
    get_many(level, 10, "level", 64 * KIB);
    play(20);
    put_many(level, 5);
    put(get("death.wav", KIB)); /* teardown */
    put_many(level + 5, 5);
    play(20);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"icon", icon},
        {"icon-for-long", icon_for_long},
        {"thrash", thrash},
        {"visits", visits},
        {"no-frames", no_frames},
        {"unmarked-visits", unmarked_visits},
        {"storm", storm},
        {"crowds", crowds},
        {"horde", horde},
        {"instances", instances},
        {"spellings", spellings},
        {"copies", copies},
        {"hot-reload", hot_reload},
        {"teardown", teardown},
        {"stampede", stampede},
        {"redraw", redraw},
        {"arenas", arenas},
        {"leaked-copies", leaked_copies},
        {0},
    };
    return run_scenario(scenarios, argv[argc - 1]);
}
