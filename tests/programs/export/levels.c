/* A little of everything that an export shows. */
#include <stdlib.h>
#include <track.h>

void *volatile kept;

static __attribute__((noinline)) void load_level(void)
{
    kept = malloc(1000); /* level */
}

int main(void)
{
    static char texture;
    track_tag_push("a \"tag\"");
    for (int i = 0; i < 3; i++) {
        track_create(&texture, "texture", "wall \"1\"\n.png", 4096);
        load_level();
        track_frame();
        if (i < 2)
            track_destroy(&texture);
        track_cycle("menu");
    }
    track_tag_pop();
    return 0;
}
