/*
 * A small game for the page and the panel. `town N` plays N rounds, each of which leaks a block and
 * a reference; `town N MARK` sets a mark first. `town` alone takes its orders from standard input,
 * one letter on each line.
 */
#include <stdio.h>
#include <stdlib.h>
#include <track.h>
#include <unistd.h>

#define SCRIPT_KEY "</script><img src=x onerror=alert(1)>"
#define ODD_KEY "'\"&amp;<!--\033[31m\xff %s"

enum { FRAMES = 6, HISTORY_BYTES = 4096, SCRATCH_BYTES = 1 << 20, MOST_BLOCKS = 1000 };

static char mesh, music, banner, shop;
static void *volatile history[MOST_BLOCKS];
static size_t rounds;

__attribute__((noinline)) static void remember_round(void)
{
    history[rounds++ % MOST_BLOCKS] = malloc(HISTORY_BYTES);
    track_ref(&banner, &shop); /* the leaked reference */
}

__attribute__((noinline)) static void draw_frame(void)
{
    void *volatile scratch = malloc(SCRATCH_BYTES);
    usleep(200);
    track_note_use(&banner);
    free(scratch);
    track_frame();
}

/* Through every state: loading, loaded, idle, reused and released. */
__attribute__((noinline)) static void play_round(void)
{
    static const track_state states[FRAMES - 1] = {TRACK_STATE_READING, TRACK_STATE_READY,
                                                   TRACK_STATE_IDLE, TRACK_STATE_READY,
                                                   TRACK_STATE_READY};
    track_create(&mesh, "mesh", "house.mesh", 20000);
    for (int frame = 0; frame < FRAMES; frame++) {
        if (frame < FRAMES - 1)
            track_note_state(&mesh, states[frame]);
        else
            track_destroy(&mesh);
        draw_frame();
    }
    remember_round();
}

static void obey(char order)
{
    if (order == 'l')
        track_create(&music, "sound", "theme.ogg", 3000);
    else if (order == 'i' || order == 'r')
        track_note_state(&music, order == 'i' ? TRACK_STATE_IDLE : TRACK_STATE_READY);
    else if (order == 'u')
        track_destroy(&music);
    else
        remember_round();
}

int main(int argc, char **argv)
{
    track_create(&banner, "texture", SCRIPT_KEY, 50000);
    track_create(&shop, "entity", ODD_KEY, 100);
    if (argc > 2)
        track_mark(argv[2]);
    for (long round = argc > 1 ? strtol(argv[1], NULL, 10) : 0; round > 0; round--) {
        play_round();
        track_cycle("<b>menu</b>");
    }
    for (char line[8]; argc == 1 && fgets(line, sizeof line, stdin);) {
        obey(line[0]);
        puts("done");
        fflush(stdout);
    }
    track_destroy(&shop);
    return 0;
}
