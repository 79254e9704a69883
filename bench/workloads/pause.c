/* Keeps as many linked blocks as its argument says, and prints how long one mark stopped it. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <track.h>

static void *volatile newest;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

int main(int argc, char **argv)
{
    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0; left--) {
        void **block = malloc(48);
        *block = newest;
        newest = block;
    }
    /* The collector's backlog of events is not the scan's doing. */
    nanosleep(&(struct timespec){.tv_nsec = 300000000}, NULL);
    double start = now();
    track_mark("here");
    printf("%f\n", now() - start);
    return 0;
}
