/* The course of the game: menu, three levels, menu again. */
#include "engine.h"

static track_handle level;

static void leave_level(void)
{
    entities_kill_all();
    horde_leave();
    bullets_clear();
    track_run_deferred();
    track_release(level);
    level = (track_handle){0};
    assets_drain(); /* behind a loading screen there is no need to spread it over frames */
    end_frame();
}

/* One request loads a level, since the level depends on all that it needs. */
static void enter_level(enum place place)
{
    struct key key = make_key("levels/%s.level", place_name(place));
    track_loading_begin();
    track_tag_push("world");
    if (!has_bug(BOTH_SCENES))
        leave_level();
    track_handle next = track_acquire(assets[BUNDLE], key.text); /* BUG: both-scenes */
    wait_with_loading_screen(next);
    if (has_bug(BOTH_SCENES))
        leave_level();
    level = next;
    prefetch_arrived();
    track_tag_pop();
    track_loading_end();
}

static void play_quest(void)
{
    for (struct player player = {0}; player.leg < ROUTE_LENGTH; player.leg++) {
        enter_level(route[player.leg]);
        level_play(&player);
    }
    track_loading_begin();
    leave_level();
    track_loading_end();
}

static void add_to_score(void *score)
{
    ++*(int *)score;
}

int game_run(int cycles)
{
    int score = 0;
    track_loading_begin();
    track_handle common = track_acquire(assets[BUNDLE], "common.bundle");
    wait_with_loading_screen(common);
    bullets_start();
    labels_start();
    hud_start();
    bus_subscribe(ENEMY_DIED, add_to_score, &score);
    track_loading_end();

    menu_show();
    for (int cycle = 0; cycle < cycles; cycle++) {
        play_quest();
        menu_show();
    }

    bus_stop();
    prefetch_stop();
    hud_stop();
    labels_stop();
    bullets_stop();
    track_release(common);
    return score;
}
