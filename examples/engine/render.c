/* A renderer with no screen: it reads each asset that it is given, and counts. */
#include "engine.h"

enum { RAINDROPS = 4200 };

static unsigned long draws;

void draw(const struct asset *asset)
{
    draws += asset && asset->data[0] != 0;
}

unsigned long draw_count(void)
{
    return draws;
}

static void draw_rain_drop_by_drop(void)
{
    for (int drop = 0; drop < RAINDROPS; drop++) {
        struct key key = make_key("textures/rain_%d.png", drop % RAIN_SPRITES);
        track_handle sprite = track_acquire(assets[TEXTURE], key.text); /* BUG: acquire-storm */
        draw(track_get(sprite));
        track_release(sprite);
    }
}

static void draw_rain_sprite_by_sprite(void)
{
    for (int i = 0; i < RAIN_SPRITES; i++) {
        track_handle sprite =
            track_acquire(assets[TEXTURE], make_key("textures/rain_%d.png", i).text);
        for (int drop = i; drop < RAINDROPS; drop += RAIN_SPRITES)
            draw(track_get(sprite));
        track_release(sprite);
    }
}

void draw_rain(void)
{
    if (has_bug(ACQUIRE_STORM))
        draw_rain_drop_by_drop();
    else
        draw_rain_sprite_by_sprite();
}
