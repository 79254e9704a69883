/*
 * One extra release destroys a texture that a sprite still uses, long before the count falls short.
 * The arguments say who makes it (stranger, nobody or sprite) and whether others name holders.
 */
#include <track.h>

#include <string.h>

enum { LEVELS = 12, DRAWS = 100, MOST_SPRITES = 4 };

struct texture {
    int count;
};

static bool with_holders;

static void texture_retain(struct texture *texture, const void *holder)
{
    texture->count++;
    track_ref(texture, with_holders ? holder : NULL);
}

static void texture_release(struct texture *texture, const void *holder)
{
    track_unref(texture, with_holders ? holder : NULL);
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

int main(int argc, char **argv)
{
    static struct texture textures[LEVELS];
    static char sprites[MOST_SPRITES], stranger;
    if (argc != 3)
        return 2;
    const void *culprit = strcmp(argv[1], "stranger") == 0 ? &stranger
                          : strcmp(argv[1], "sprite") == 0 ? sprites
                                                           : NULL;
    with_holders = strcmp(argv[2], "holders") == 0;
    for (int level = 0; level < LEVELS; level++) {
        struct texture *texture = &textures[level];
        int users = 1 + level % MOST_SPRITES;
        track_create(texture, "Texture", NULL, 1);
        for (int i = 0; i < users; i++)
            texture_retain(texture, &sprites[i]);
        draw(texture);
        /* With one user it destroys the texture; with two, the second release does. */
        if (users <= 2)
            texture_release(texture, culprit); /* extra */
        draw(texture);
        for (int i = 0; i < users; i++)
            texture_release(texture, &sprites[i]); /* rightful */
    }
    return 0;
}
