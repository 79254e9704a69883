/*
 * Programs that mark neither cycles nor frames, and tidy up at the end.
 * Usage: unmarked SCENARIO leak|clean
 */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STEP __attribute__((noinline)) static

enum { LEVELS = 30, PAUSE_US = 15000 };

static void *volatile scratch;
static void *cache[LEVELS];
static bool leaks;

STEP void work(int blocks)
{
    for (int i = 0; i < blocks; i++) {
        scratch = malloc(40);
        free(scratch);
    }
}

STEP void remember(int level, size_t bytes)
{
    if (leaks || level < 3)
        cache[level] = malloc(bytes); /* remember */
}

/* The start has nearly all of the events, and the levels nearly all of the time. */
static void busy_start(void)
{
    work(50000);
    for (int level = 0; level < LEVELS; level++) {
        work(200);
        remember(level, 4 << 20);
        usleep(PAUSE_US);
    }
}

/* The start has nearly all of both. */
static void long_start(void)
{
    work(90000);
    for (int level = 0; level < LEVELS; level++) {
        work(500);
        remember(level, 1000);
    }
}

static void no_frees(void)
{
    for (int level = 0; level < LEVELS; level++) {
        remember(level, 1000);
        usleep(PAUSE_US);
    }
}

/* Six levels, each with a map and some sprites, of different lengths. */
static void few_levels(void)
{
    for (int level = 0; level < 6; level++) {
        void *volatile map = malloc(50000); /* map */
        void *volatile sprites = malloc(2000);
        work(100);
        remember(leaks ? level : LEVELS - 1, 1000);
        work(2000 + level % 3 * 900);
        free(sprites);
        free(map);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenarios[] = {{"busy_start", busy_start},
                     {"long_start", long_start},
                     {"no_frees", no_frees},
                     {"few_levels", few_levels}};
    leaks = argc == 3 && strcmp(argv[2], "leak") == 0;
    for (size_t i = 0; argc == 3 && i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(argv[1], scenarios[i].name) == 0)
            scenarios[i].play();
    for (int level = 0; level < LEVELS; level++)
        free(cache[level]);
    return 0;
}
