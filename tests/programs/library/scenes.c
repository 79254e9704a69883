/* Uses of the handle table and of the later annotations. The argument chooses one. */
#include <track.h>

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
#define CHECK(condition) ((condition) ? (void)0 : abort())

enum { MANY = 20000, MESH_BYTES = 1000 };

static track_table *meshes;
static track_handle latest_load;
static void *volatile sink;

static void load(track_handle loading, const char *key, void *user)
{
    (void)user;
    if (strcmp(key, "level") == 0) {
        track_handle part = track_acquire(meshes, "slow");
        track_depend(loading, part);
        track_release(part);
    }
    if (strcmp(key, "slow") == 0)
        latest_load = loading;
    else
        track_publish(loading, calloc(1, MESH_BYTES), MESH_BYTES);
}

static void unload(void *data, void *user)
{
    (void)user;
    free(data);
}

static void clean(void)
{
    track_handle cube = track_acquire(meshes, "cube");
    track_weak weak = track_downgrade(cube);
    CHECK(track_bind(track_copy(cube), &weak) == TRACK_OK && track_release(cube) == TRACK_OK);
    CHECK(track_release_owner(&weak) == 1);
    track_table_drain(meshes);
    CHECK(!track_upgrade(weak).bits && !track_is_held(cube));
}

static void leak(void)
{
    track_handle cube = track_acquire(meshes, "cube");
    for (int i = 0; i < 10; i++) {
        track_handle kept = track_copy(cube); /* leaked copy */
        track_handle returned = track_copy(cube);
        track_release(returned);
        if (i >= 3)
            track_release(kept);
    }
    track_release(cube);
}

static void release_twice(void)
{
    track_handle cube = track_acquire(meshes, "cube"); /* take before two releases */
    CHECK(track_release(cube) == TRACK_OK);            /* first release */
    track_handle successor = track_acquire(meshes, "cube");
    CHECK(track_release(cube) == TRACK_STALE_HANDLE); /* second release */
    CHECK(track_get(successor) && track_release(successor) == TRACK_OK);
}

static void use_late(void)
{
    track_handle cube = track_acquire(meshes, "cube"); /* take before the late use */
    track_release(cube);                               /* release before the late use */
    track_table_drain(meshes);
    CHECK(!track_get(cube)); /* the late use */
}

static void use_early(void)
{
    track_handle slow = track_acquire(meshes, "slow");
    CHECK(track_poll(slow) == TRACK_STATE_QUEUED);
    CHECK(!track_get(slow)); /* the early use */
    track_publish(latest_load, NULL, 0);
    track_release(slow);
}

static void lose_owner(void)
{
    void *entity = malloc(16);
    track_bind(track_acquire(meshes, "cube"), entity); /* bound to a freed owner */
    free(entity);
}

static void pin(void)
{
    track_table_pin(meshes, "cube");
    track_release(track_acquire(meshes, "cube"));
    track_release(track_acquire(meshes, "idle"));
    exit(0);
}

static void leak_pinned(void)
{
    track_table_pin(meshes, "cube");
    track_acquire(meshes, "cube"); /* leaked while pinned */
    exit(0);
}

static void leak_first(void)
{
    track_acquire(meshes, "sphere");
    exit(0);
}

/* The old material, and the texture that only it needs, await their unload when the game ends. */
static void hot_reload(void)
{
    track_handle material = track_adopt(meshes, "material", malloc(MESH_BYTES), MESH_BYTES);
    track_handle texture = track_acquire(meshes, "texture");
    CHECK(track_depend(material, texture) == TRACK_OK);
    track_release(texture);
    track_release(material);
    track_release(track_adopt(meshes, "material", malloc(MESH_BYTES), MESH_BYTES));
    exit(0);
}

static NOINLINE void forget_to_unload(void)
{
    track_table *sounds = track_table_new(&(track_table_desc){.size = sizeof(track_table_desc)});
    track_release(track_adopt(sounds, "growl", malloc(MESH_BYTES), 1)); /* never unloaded */
    track_table_free(sounds);
}

/* A resource is an owner by its name or by its data. */
static void close_cycle(void)
{
    track_handle door = track_acquire(meshes, "door"), room = track_acquire(meshes, "room");
    track_bind(track_copy(door), track_object(room));
    track_bind(track_copy(room), track_get(door)); /* closes the cycle */
    track_release(door);
    track_release(room);
}

static void *finish_slow_load(void *unused)
{
    track_handle part = track_acquire(meshes, "texture");
    track_depend(latest_load, part);
    track_release(part);
    track_publish(latest_load, NULL, 0);
    return unused;
}

static void load_in_turn(void)
{
    track_handle level = track_acquire(meshes, "level");
    pthread_t loader;
    CHECK(pthread_create(&loader, NULL, finish_slow_load, NULL) == 0);
    CHECK(track_wait(level, -1) == TRACK_OK);
    pthread_join(loader, NULL);
    track_mark("loaded");
    track_release(level);
}

static atomic_bool has_forked;

static void *use_the_table(void *cube)
{
    do {
        track_release(track_copy(*(track_handle *)cube));
        CHECK(track_release(track_acquire(meshes, "cube")) == TRACK_OK);
    } while (!has_forked);
    return NULL;
}

static void fork_while_busy(void)
{
    track_handle cube = track_acquire(meshes, "cube");
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, use_the_table, &cube) == 0);
    for (int i = 0, status; i < 20; i++) {
        if (fork() == 0) {
            has_forked = true;
            use_the_table(&cube);
            exit(0);
        }
        CHECK(wait(&status) > 0 && status == 0);
    }
    has_forked = true;
    pthread_join(thread, NULL);
    track_release(cube);
}

static void tag(void)
{
    track_tag_push("audio");
    track_tag_push("music");
    sink = malloc(111); /* lost in music */
    track_tag_pop();
    track_acquire(meshes, "speaker"); /* leaked in audio */
    track_tag_pop();
    sink = malloc(222); /* lost untagged */
    sink = NULL;
}

static void keep(void)
{
    static char singleton;
    track_keep_begin();
    sink = malloc(111);
    track_create(&singleton, "Singleton", NULL, 1);
    track_ref(&singleton, NULL);
    track_acquire(meshes, "kept");
    track_keep_end();
    sink = malloc(222); /* lost after the scope */
    sink = NULL;
    exit(0);
}

static NOINLINE void use_hooks(void)
{
    static void *volatile blocks[3];
    blocks[0] = track_realloc(track_malloc(10), 100);
    blocks[1] = track_calloc(20, 10);
    blocks[2] = track_aligned_alloc(64, 400);
    sink = track_malloc(800);
    track_free(sink);
    CHECK(blocks[0] && blocks[1] && blocks[2]);
}

static void fill_pool(void)
{
    enum { BLOCKS = 1000, BLOCK_BYTES = 1000 };
    char *arena = malloc((size_t)BLOCKS * BLOCK_BYTES);
    for (int i = 0; i < BLOCKS; i++)
        track_pool_alloc(arena, arena + i * BLOCK_BYTES, BLOCK_BYTES);
    track_frame();
    track_pool_reset(arena);
    free(arena);
}

static NOINLINE void leak_many(void)
{
    static char objects[MANY];
    static void *volatile blocks[MANY];
    for (int i = 0; i < MANY; i++) {
        track_create(&objects[i], "Spark", NULL, 10);
        track_ref(&objects[i], NULL);
        track_ref(&objects[i], (void *)&blocks[i]); /* half are leaked */
        track_unref(&objects[i], NULL);
        if (i % 2) {
            track_unref(&objects[i], (void *)&blocks[i]);
            track_destroy(&objects[i]);
        }
        blocks[i] = malloc(100);
    }
}

static void look_around(void)
{
    CHECK(wait(NULL) == -1 && errno == ECHILD);
    printf("%s\n", track_enabled() ? "recorded" : "unrecorded");
    leak();
    use_hooks();
    sink = malloc(12345); /* plain block */
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {
        {"clean", clean},
        {"load-in-turn", load_in_turn},
        {"fork", fork_while_busy},
        {"leak", leak},
        {"release-twice", release_twice},
        {"use-late", use_late},
        {"use-early", use_early},
        {"lose-owner", lose_owner},
        {"pin", pin},
        {"leak-pinned", leak_pinned},
        {"leak-first", leak_first},
        {"hot-reload", hot_reload},
        {"forget-to-unload", forget_to_unload},
        {"cycle", close_cycle},
        {"tag", tag},
        {"keep", keep},
        {"hooks", use_hooks},
        {"pool", fill_pool},
        {"leak-many", leak_many},
        {"look-around", look_around},
    };
    meshes = track_table_new(&(track_table_desc){
        .size = sizeof(track_table_desc), .type = "Mesh", .load = load, .unload = unload});
    for (size_t i = 0; argc == 2 && i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(argv[1], scenes[i].name) == 0) {
            scenes[i].play();
            track_table_free(meshes);
            return 0;
        }
    }
    return 2;
}
