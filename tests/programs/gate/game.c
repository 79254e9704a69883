/* Does what its arguments say, each a word and a number: game textures 3 exit 1. */
#include <track.h>

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST = 4096, KIB = 1024 };

static void *volatile kept[MOST];
static int kept_count;
static char arena[MOST], holders[MOST];

static const void *make(const char *type, const char *key, size_t bytes)
{
    static uint64_t made;
    const void *object = track_id(type, ++made);
    track_create(object, type, key, bytes);
    return object;
}

static void leak_textures(int count)
{
    const void *texture = make("Texture", getenv("KEY") ?: "hero.png", (size_t)4 * KIB);
    for (int i = 0; i < count; i++)
        track_ref(texture, &holders[i]); /* leaks a texture */
}

/* Bit 0 and bit 1 choose the lines that leak. */
static void leak_fonts(int lines)
{
    if (lines & 1)
        track_ref(make("Font", "small", 100), &holders[0]);
    if (lines & 2)
        track_ref(make("Font", "large", 900), &holders[1]);
}

static void leak_sound(int bytes)
{
    track_ref(make(getenv("TYPE") ?: "Sound", getenv("KEY"), (size_t)bytes), holders); /* a sound */
}

static void free_twice(int unused)
{
    (void)unused;
    track_pool_alloc(arena, arena + 1, 1); /* the allocation */
    track_pool_free(arena, arena + 1);     /* the first free */
    track_pool_free(arena, arena + 1);     /* the second free */
}

static void hold(int bytes)
{
    kept[kept_count++] = malloc((size_t)bytes); /* holds a block */
}

static void lose(int bytes)
{
    kept[kept_count] = malloc((size_t)bytes);
    kept[kept_count] = NULL;
}

/* Closes one, and leaves so many open. */
static void descriptors(int count)
{
    close(open("/dev/null", O_RDONLY));
    while (count--)
        open("/dev/null", O_RDONLY);
}

static void spike(int bytes)
{
    kept[kept_count] = malloc((size_t)bytes);
    free(kept[kept_count]);
}

static void churn(int count)
{
    for (int i = 0; i < count; i++) {
        kept[kept_count] = malloc(1);
        free(kept[kept_count]);
    }
}

/* Of three blocks from three lines, two are alive at once, and none at any snapshot. */
static void menu(int bytes)
{
    track_tag_push("ui");
    void *volatile first = malloc((size_t)bytes);
    track_tag_push("icons");
    void *volatile second = malloc((size_t)bytes);
    free(first);
    free(second);
    void *volatile third = malloc((size_t)bytes);
    free(third);
    track_tag_pop();
    track_tag_pop();
}

static void meshes(int bytes)
{
    const void *first = make("Mesh", "a.obj", (size_t)bytes);
    const void *second = make("Mesh", "b.obj", 0);
    track_note_gpu_bytes(second, (size_t)bytes);
    track_destroy(first);
    track_destroy(second);
    track_destroy(make("Mesh", "c.obj", (size_t)bytes));
}

static void bullets(int count)
{
    track_create(arena, "Pool", "bullets", 0);
    for (int i = 0; i < count; i++)
        track_pool_alloc(arena, arena + i + 1, 1);
    track_pool_reset(arena);
    track_destroy(arena);
}

static void frames(int count)
{
    while (count--)
        track_frame();
}

static void loading(int allocations)
{
    track_loading_begin();
    churn(allocations);
    track_loading_end();
    track_frame();
}

static void reload(int count)
{
    for (int i = 0; i <= count; i++) {
        track_destroy(make("Icon", "icon.png", KIB));
        frames(2);
    }
}

static void fill_cache(int cycles)
{
    for (int i = 0; i < cycles; i++) {
        kept[kept_count++] = malloc(KIB);
        track_cycle("menu");
    }
}

static void idle(int cycles)
{
    while (cycles--)
        track_cycle("menu");
}

static void talk(int number)
{
    printf("hello %d\n", number);
}

static void die(int signal_number)
{
    raise(signal_number);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*act)(int number);
    } actions[] = {{"textures", leak_textures},
                   {"fonts", leak_fonts},
                   {"sound", leak_sound},
                   {"twice", free_twice},
                   {"hold", hold},
                   {"lose", lose},
                   {"descriptors", descriptors},
                   {"leave", _exit},
                   {"spike", spike},
                   {"churn", churn},
                   {"menu", menu},
                   {"meshes", meshes},
                   {"bullets", bullets},
                   {"frames", frames},
                   {"loading", loading},
                   {"reload", reload},
                   {"cache", fill_cache},
                   {"idle", idle},
                   {"talk", talk},
                   {"die", die},
                   {"exit", exit}};
    for (int i = 1; i + 1 < argc; i += 2)
        for (size_t k = 0; k < sizeof actions / sizeof *actions; k++)
            if (strcmp(argv[i], actions[k].name) == 0)
                actions[k].act((int)strtol(argv[i + 1], NULL, 10));
    return 0;
}
