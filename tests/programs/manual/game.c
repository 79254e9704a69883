/* The game that the manual's example commands speak of. */
#include <track.h>

int main(void)
{
    static char skin, entities[12];
    track_create(&skin, "Texture", "textures/goblin.png", 4096);
    track_mark("loaded");
    for (int level = 0; level < 12; level++) {
        track_create(&entities[level], "Entity", NULL, 64);
        track_ref(&skin, &entities[level]);
        track_frame();
        track_cycle("menu");
    }
    return 0;
}
