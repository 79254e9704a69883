/* A small library with counted objects, which the program links or loads. */
#include "sprites.h"

#include <stdlib.h>

struct sprite {
    float size[2];
    int references;
    char *pixels;
};

struct sprite *sprite_new(int width, int height)
{
    struct sprite *sprite = malloc(sizeof *sprite);
    *sprite = (struct sprite){{(float)width, (float)height}, FIRST_COUNT, calloc(width, height)};
    return sprite;
}

__attribute__((noinline)) void sprite_retain(struct sprite *sprite)
{
    sprite->references++;
}

__attribute__((noinline)) void sprite_release(struct sprite *sprite)
{
    if (sprite && --sprite->references == 0) {
        free(sprite->pixels);
        free(sprite);
    }
}

int sprite_count(const struct sprite *sprite)
{
    return sprite->references;
}

void sprite_draw(struct sprite *sprite)
{
    sprite_retain(sprite);
    sprite->pixels[0]++;
    sprite_release(sprite);
}
