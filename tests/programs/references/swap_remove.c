/*
 * A list moves its holders without saying so, which is no mistake. The argument chooses a real one
 * on the same texture, with enough calls in between that only the former holders remember the list.
 */
#include <track.h>

#include <string.h>

enum { LEVELS = 6, DRAWS = 20 };

struct texture {
    int count;
};

static struct texture *slots[2];
static int used_slots;

static void texture_retain(struct texture *texture, const void *holder)
{
    texture->count++;
    track_ref(texture, holder);
}

static void texture_release(struct texture *texture, const void *holder)
{
    track_unref(texture, holder);
    if (--texture->count == 0)
        track_destroy(texture);
}

static void draw(struct texture *texture)
{
    static char batch;
    for (int i = 0; i < DRAWS; i++) {
        texture_retain(texture, &batch);
        texture_release(texture, &batch);
    }
}

static void list_add(struct texture *texture)
{
    slots[used_slots] = texture;
    texture_retain(texture, &slots[used_slots++]);
}

static void list_remove(int index)
{
    texture_release(slots[index], &slots[index]);
    slots[index] = slots[--used_slots];
}

int main(int argc, char **argv)
{
    static struct texture textures[LEVELS];
    static char cache, hud, stranger;
    const char *mistake = argc > 1 ? argv[1] : "";
    for (int level = 0; level < LEVELS; level++) {
        struct texture *texture = &textures[level];
        track_create(texture, "Texture", NULL, 1);
        texture_retain(texture, &cache);
        list_add(texture);
        list_add(texture);
        while (used_slots) {
            list_remove(0);
            draw(texture);
        }
        texture_retain(texture, &hud);
        texture_release(texture, &hud);
        if (strcmp(mistake, "twice") == 0)
            texture_release(texture, &hud); /* twice */
        if (strcmp(mistake, "slot") == 0) {
            list_add(texture);
            list_add(texture);
            list_remove(1);
            list_remove(0);
        }
        texture_release(texture, &cache);
        if (strcmp(mistake, "slot") == 0)
            texture_release(texture, &slots[1]); /* slot */
        if (strcmp(mistake, "stranger") == 0)
            texture_release(texture, &stranger); /* stranger */
    }
    return 0;
}
