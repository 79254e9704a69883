/* A game without annotations that uses the sprite library. */
#include "scenario.h"
#include "sprites.h"

static struct sprite *worn, *shown;
static volatile int screen;

__attribute__((noinline)) static void present(void)
{
    screen++;
}

__attribute__((noinline)) static void show_menu(void)
{
    screen += 2;
}

static void wear(struct sprite *sprite)
{
    sprite_retain(sprite);
    worn = sprite;
}

static void show(struct sprite *sprite)
{
    sprite_retain(sprite); /* leak: hud */
    shown = sprite;
}

static void play(int level)
{
    struct sprite *hero = sprite_new(32, 32);
    if (!FIRST_COUNT)
        sprite_retain(hero);
    wear(hero);
    if (level % 2)
        show(hero);
    for (int frame = 0; frame < 5; frame++) {
        sprite_draw(hero);
        present();
    }
    sprite_release(worn);
    if (level % 2 && !(makes("hud") && level > 1))
        sprite_release(shown);
    sprite_release(hero);
    worn = shown = NULL;
}

int main(int argc, char **argv)
{
    choose_mistake(argc, argv);
    sprite_release(worn);
    for (int level = 0; level < LEVELS; level++) {
        play(level);
        show_menu();
    }
    return 0;
}
