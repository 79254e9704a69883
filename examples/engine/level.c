/* Plays one level: the player walks from its entrance to its exit, and shoots. */
#include "engine.h"

enum {
    WALK = 2,
    RUN = 6,
    RUNS_FROM = 80,
    SIGHT = 90,
    GOBLIN_EVERY = 10,
    ELITE_EVERY = 35,
    SHOT_EVERY = 2,
    QUEST_AT = 5,
    HORDE_AT = 50,
    RAIN_BEGINS = 60,
    RAIN_ENDS = 66,
};

static void fight(const struct player *player, int frame)
{
    if (frame % GOBLIN_EVERY == 0)
        spawn_goblin(player->position + SIGHT);
    if (frame % ELITE_EVERY == 1)
        spawn_elite(player->position + SIGHT);
    if (frame % SHOT_EVERY == 0)
        bullet_fire(player->position);
    if (frame == HORDE_AT && route[player->leg] == CASTLE)
        horde_arrive();
    bullets_update();
    entities_update();
    horde_update();
}

static void draw_entrance(enum place place)
{
    struct key key = make_key("levels/%s.entrance", place_name(place));
    track_handle entrance = track_acquire(assets[BUNDLE], key.text);
    draw(track_get(entrance));
    track_release(entrance);
}

void level_play(struct player *player)
{
    enum place place = route[player->leg];
    track_handle fanfare = track_acquire(assets[SOUND], "sounds/fanfare.wav");
    draw_entrance(place);
    hud_show(place);

    player->position = 0;
    for (int frame = 0; player->position < LEVEL_WIDTH; frame++) {
        player->speed = frame < RUNS_FROM ? WALK : RUN;
        player->position += player->speed;
        if (frame == QUEST_AT) /* the script releases what it is given, so it needs a copy */
            script_play(has_bug(DOUBLE_RELEASE) ? fanfare : track_copy(fanfare));
        script_update();
        prefetch_update(player);
        fight(player, frame);
        if (place == FOREST && frame >= RAIN_BEGINS && frame < RAIN_ENDS)
            draw_rain();
        hud_draw(frame);
        end_frame();
    }

    hud_hide();
    script_stop();
    track_release(fanfare); /* BUG: double-release */
}
