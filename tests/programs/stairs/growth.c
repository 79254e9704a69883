/*
 * Programs that keep more in each cycle, or seem to, and tidy up at the end.
 * Usage: growth SCENARIO CYCLES marks|frames|nothing [untidy]
 */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <track.h>

#define STEP __attribute__((noinline)) static

enum { MOST = 4096, PAGE = 4096, TEXTURE_BYTES = 1 << 20 };

static void *blocks[MOST], *objects[MOST], *holders[MOST], *mappings[MOST];
static int block_count, object_count, holder_count, mapping_count;
static void *volatile scratch, *volatile work;
static char material, registry, pool[MOST];
static const void *holder_names[MOST];

static struct record {
    void *name, *pixels;
} * records[MOST];

static unsigned next_random(void)
{
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return state >> 16;
}

STEP void *checked_malloc(size_t bytes)
{
    void *block = malloc(bytes);
    if (!block)
        abort();
    return block;
}

STEP void steady(int cycle)
{
    scratch = checked_malloc(10 + cycle);
    free(scratch);
    blocks[block_count++] = checked_malloc(100); /* steady */
}

STEP void late(int cycle)
{
    if (cycle > 15)
        blocks[block_count++] = malloc(100); /* late */
}

/* One stack makes a level's blocks and the one that stays. */
STEP void busy(int cycle)
{
    static void *level[64];
    int size = 1 + (int)(next_random() % 60);
    for (int i = 0; i < 64; i++) {
        free(level[i]);
        level[i] = i < size ? malloc(32) : NULL; /* busy */
    }
    if (cycle % 3 == 0) {
        blocks[block_count++] = level[0];
        level[0] = NULL;
    }
}

STEP void one_old_free(int cycle)
{
    blocks[block_count++] = malloc(100); /* old free */
    if (cycle == 26) {
        free(blocks[1]);
        blocks[1] = NULL;
    }
}

/* Every block is freed in the end, but later and later. */
STEP void backlog(int cycle)
{
    for (int i = 0; i < 3; i++)
        blocks[block_count++] = malloc(100); /* backlog */
    for (int i = 2 * cycle - 2; i < 2 * cycle; i++) {
        free(blocks[i]);
        blocks[i] = NULL;
    }
}

STEP void descend(int depth)
{
    if (depth > 0)
        descend(depth - 1);
    else
        blocks[block_count++] = malloc(100); /* thin */
    scratch = NULL;
}

STEP void thin(int cycle)
{
    descend(cycle);
}

/* A new stack in each cycle, whose block is freed 12 cycles later. */
STEP void thin_but_freed(int cycle)
{
    descend(10 + cycle);
    if (cycle > 12) {
        free(blocks[cycle - 13]);
        blocks[cycle - 13] = NULL;
    }
}

STEP void resize(size_t bytes)
{
    void *larger = realloc(blocks[0], bytes); /* resize */
    blocks[0] = larger ?: blocks[0];
    block_count = 1;
}

STEP void fitted_vector(int cycle)
{
    resize(cycle * 64L);
}

STEP void hopping_vector(int cycle)
{
    if (cycle % 2) {
        resize(cycle * 64L);
        scratch = &material;
    } else {
        resize(cycle * 64L);
        scratch = &registry;
    }
}

STEP void doubling_vector(int cycle)
{
    if ((cycle & (cycle - 1)) == 0)
        resize(cycle * 64L);
    scratch = NULL;
}

/* No cycle at all: one long load, into a table that doubles. */
STEP void load(int cycle)
{
    (void)cycle;
    void **table = NULL;
    for (size_t count = 0; count < 20000; count++) {
        void **larger =
            count & (count - 1) ? table : realloc(table, (count * 2 + 1) * sizeof *table);
        if (!larger)
            abort();
        table = larger;
        table[count] = malloc(24);
    }
    for (size_t i = 0; i < 20000; i++)
        free(table[i]);
    free(table);
}

STEP void *by_route(unsigned route)
{
    void *block = route < 2 ? malloc(40) : NULL;
    if (route >= 2 && route % 2) {
        block = by_route(route / 2);
        scratch = &material;
    } else if (route >= 2) {
        block = by_route(route / 2);
        scratch = &registry;
    }
    return block;
}

/* 512 stacks whose blocks live long, but not for ever, beside one leak. */
STEP void crowded(int cycle)
{
    static void *live[1 << 13];
    for (int i = 0; i < 1 << 13; i++)
        live[i] = live[i] ? live[i] : by_route(512 + next_random() % 512);
    for (int i = 0; i < 1000; i++) {
        void **slot = &live[next_random() % (1 << 13)];
        free(*slot);
        *slot = by_route(512 + next_random() % 512);
    }
    steady(cycle);
}

/* Like a compiler: ever new code, and a table that grows in fits. */
STEP void phases(int cycle)
{
    for (int i = 0; i < 10; i++) {
        scratch = malloc(100);
        free(scratch);
    }
    static void *recent[30];
    free(recent[cycle % 30]);
    recent[cycle % 30] = by_route(512 + cycle);
    if (next_random() % 6 == 0)
        blocks[block_count++] = malloc(100);
}

STEP void *describe(int cycle)
{
    return calloc(1, 200 + cycle);
}

STEP void nested(int cycle)
{
    void *text = describe(cycle);
    void **entry = blocks[block_count++] = malloc(16); /* entry */
    if (!entry)
        abort();
    *entry = text;
}

/* The teardown frees the parts of each record just before it. */
STEP void record(int cycle)
{
    struct record *made = malloc(sizeof *made); /* record */
    if (!made)
        abort();
    made->name = strdup("a name");
    made->pixels = calloc(1, 1000);
    records[cycle] = made;
}

/* The helper's only other caller keeps blocks too, for a while. */
STEP void beside_warm_up(int cycle)
{
    if (cycle <= 6)
        blocks[block_count++] = checked_malloc(500);
    blocks[block_count++] = checked_malloc(100); /* beside warm-up */
}

STEP void mapping(int cycle)
{
    (void)cycle;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS;
    mappings[mapping_count++] = mmap(NULL, PAGE, PROT_READ, flags, -1, 0); /* mapping */
}

STEP void pool_blocks(int cycle)
{
    track_pool_alloc(pool, pool + cycle, 1); /* pool */
}

/* Its block, its reference and the one that it holds all grow with it. */
STEP void texture(int cycle)
{
    (void)cycle;
    void *object = objects[object_count++] = malloc(64);
    track_create(object, "Texture", NULL, 64); /* texture */
    track_note_gpu_bytes(object, TEXTURE_BYTES);
    track_ref(object, &registry);
    track_ref(&material, object);
}

STEP void take(const void *holder)
{
    track_ref(&material, holder); /* take */
    holder_names[holder_count++] = holder;
}

/* One loop that fills a table and reallocates it to fit. */
STEP void fill(int cycle)
{
    for (int i = 0; i < 40 * cycle; i++) {
        resize((i + 1) * 64L);
        take(&holders[i]);
    }
}

STEP void references(int cycle)
{
    take(&holders[cycle]);
}

STEP void anonymous(int cycle)
{
    for (int i = 0; i < 5 + cycle % 4; i++) {
        track_ref(&material, NULL);
        track_unref(&material, NULL);
    }
    track_ref(&material, NULL); /* anonymous */
    holder_names[holder_count++] = NULL;
}

STEP void anonymous_among_many(int cycle)
{
    for (int i = 0; cycle == 1 && i < 100; i++) {
        track_ref(&material, NULL);
        holder_names[holder_count++] = NULL;
    }
    anonymous(cycle);
}

static struct sprite {
    int references;
} * remembered[MOST];
static bool names_holders;

STEP void sprite_retain(struct sprite *sprite, const void *holder)
{
    sprite->references++;
    track_ref(sprite, names_holders ? holder : NULL);
}

STEP void sprite_release(struct sprite *sprite, const void *holder)
{
    track_unref(sprite, names_holders ? holder : NULL);
    if (--sprite->references > 0)
        return;
    track_destroy(sprite);
    free(sprite);
}

STEP void sprite_init(struct sprite *sprite)
{
    sprite->references = 0;
    track_create(sprite, "Sprite", NULL, sizeof *sprite);
}

/* Most sprites end. Another line takes just as often as the guilty one, but on other sprites. */
STEP void kept_anonymously(int cycle)
{
    for (int i = 0; i < 4; i++) {
        struct sprite *sprite = checked_malloc(sizeof *sprite);
        sprite_init(sprite);
        sprite_retain(sprite, &registry);
        if (i == 0) {
            sprite_retain(sprite, pool);
            sprite_release(sprite, pool);
        }
        if (i == 2)
            sprite_retain(remembered[cycle] = sprite, &remembered[cycle]); /* remember */
        sprite_release(sprite, &registry);
    }
}

STEP void kept_by_holder(int cycle)
{
    names_holders = true;
    kept_anonymously(cycle);
}

STEP void innocent(int cycle)
{
    static void *delayed[5], *recent[12], *level[40], *flushed[7];
    static int high_water;
    if (cycle <= 6)
        blocks[block_count++] = malloc(100);
    for (int wanted = (int)(next_random() % 50); high_water < wanted; high_water++)
        blocks[block_count++] = malloc(100);
    free(delayed[cycle % 5]);
    delayed[cycle % 5] = malloc(100);
    free(recent[cycle % 12]);
    recent[cycle % 12] = malloc(16 + next_random() % 100);
    for (int i = 0, size = (int)(next_random() % 40); i < 40; i++) {
        free(level[i]);
        level[i] = i < size ? malloc(50) : NULL;
    }
    for (int i = 0; cycle % 7 == 0 && i < 7; i++) {
        free(flushed[i]);
        flushed[i] = NULL;
    }
    flushed[cycle % 7] = malloc(100);
}

static void tear_down(void)
{
    for (int i = 0; i < block_count; i++)
        free(blocks[i]);
    for (int i = 1; records[i]; i++) {
        free(records[i]->name);
        free(records[i]->pixels);
        free(records[i]);
    }
    for (int i = 0; i < mapping_count; i++)
        munmap(mappings[i], PAGE);
    for (int i = 0; i < holder_count; i++)
        track_unref(&material, holder_names[i]);
    for (int i = 0; i < object_count; i++) {
        track_unref(&material, objects[i]);
        track_unref(objects[i], &registry);
        track_destroy(objects[i]);
        free(objects[i]);
    }
    for (int i = 1; remembered[i]; i++)
        sprite_release(remembered[i], &remembered[i]);
    track_pool_reset(pool);
    track_destroy(&material);
}

static const struct {
    const char *name;
    void (*step)(int cycle);
} scenarios[] = {
    {"steady", steady},
    {"late", late},
    {"busy", busy},
    {"one_old_free", one_old_free},
    {"backlog", backlog},
    {"thin", thin},
    {"thin_but_freed", thin_but_freed},
    {"hopping_vector", hopping_vector},
    {"doubling_vector", doubling_vector},
    {"fitted_vector", fitted_vector},
    {"crowded", crowded},
    {"fill", fill},
    {"load", load},
    {"nested", nested},
    {"record", record},
    {"beside_warm_up", beside_warm_up},
    {"phases", phases},
    {"anonymous_among_many", anonymous_among_many},
    {"mapping", mapping},
    {"pool_blocks", pool_blocks},
    {"texture", texture},
    {"references", references},
    {"anonymous", anonymous},
    {"kept_anonymously", kept_anonymously},
    {"kept_by_holder", kept_by_holder},
    {"innocent", innocent},
};

int main(int argc, char **argv)
{
    void (*step)(int cycle) = NULL;
    for (size_t i = 0; argc >= 4 && i < sizeof scenarios / sizeof *scenarios; i++)
        step = strcmp(argv[1], scenarios[i].name) == 0 ? scenarios[i].step : step;
    if (!step)
        return 2;
    track_create(&material, "Material", "stone", 0);
    for (int cycle = 1; cycle <= strtol(argv[2], NULL, 10); cycle++) {
        work = malloc(1000);
        step(cycle);
        free(work);
        if (strcmp(argv[3], "marks") == 0)
            track_cycle("menu");
        if (strcmp(argv[3], "frames") == 0)
            track_frame();
    }
    if (argc == 4)
        tear_down();
    return 0;
}
