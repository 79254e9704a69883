/* A small library with counted objects. */
#ifndef SPRITES_H
#define SPRITES_H

#ifndef FIRST_COUNT
#define FIRST_COUNT 1
#endif

struct sprite *sprite_new(int width, int height);
void sprite_retain(struct sprite *sprite);
void sprite_release(struct sprite *sprite);
int sprite_count(const struct sprite *sprite);
void sprite_draw(struct sprite *sprite);

#endif
