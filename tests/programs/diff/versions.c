/* With -DLATER, the lines move, one mistake is fixed, another is made and a table grows. */
#include <stdlib.h>
#include <track.h>

#ifdef LATER
#line 1000
enum { IS_LATER = 1 };
#else
enum { IS_LATER = 0 };
#endif

#define STEP __attribute__((noinline)) static

static void *volatile names, *volatile table, *volatile colours, *volatile extra,
                                                                     *volatile history[8];
static char old_sound, new_sound, mesh;

STEP void *checked_malloc(size_t bytes)
{
    void *block = malloc(bytes);
    if (!block)
        abort();
    return block;
}

STEP void set_up(void)
{
    if (IS_LATER)
        extra = checked_malloc(7);
    names = checked_malloc(100);
    track_tag_push("tables");
    table = checked_malloc(IS_LATER ? 5000 : 1000);
    track_tag_pop();
    colours = checked_malloc(300);
}

STEP void forget_old_sound(void)
{
    track_create(&old_sound, "Sound", "old.wav", 10);
}

STEP void forget_new_sound(void)
{
    track_create(&new_sound, "Sound", "new.wav", 30);
}

STEP void forget_mesh(void)
{
    track_create(&mesh, "Mesh", "rock", 50);
}

STEP void remember(int level)
{
    history[level] = malloc(64);
}

int main(void)
{
    set_up();
    forget_mesh();
    (IS_LATER ? forget_new_sound : forget_old_sound)();
    track_mark("loaded");
    for (int level = 0; level < 3; level++) {
        remember(level);
        track_cycle("menu");
    }
    return 0;
}
