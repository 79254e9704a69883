/* The main menu, where the game is in the same state after every quest. */
#include "engine.h"

enum { MENU_FRAMES = 30, CURSOR_PASSES_CREDITS = 10 };

/* The cursor moves on at once, so the picture is no longer wanted when its turn comes. */
static void brush_past_credits(void)
{
    track_table *textures = assets[TEXTURE];
    track_handle picture = track_acquire(textures, "ui/credits.png"); /* BUG: cancelled-load */
    track_release(picture);
}

void menu_show(void)
{
    track_tag_push("ui");
    for (int frame = 0; frame < MENU_FRAMES; frame++) {
        if (frame == CURSOR_PASSES_CREDITS)
            brush_past_credits();
        end_frame();
    }
    track_tag_pop();
    track_cycle("menu"); /* whatever has grown since the last time is suspect */
}
