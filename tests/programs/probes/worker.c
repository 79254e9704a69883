/* A thread that is still busy with a sprite when the program exits. */
#include "scenario.h"
#include "sprites.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <time.h>
#include <unistd.h>

enum { BUSY_MS = 20 };

static atomic_bool is_exiting;

/* An object that a running thread points to is in use, so the scan must not see this one. */
static _Atomic uintptr_t inverted_sprite;

static long now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* It never sleeps before its release, so it never looks idle. */
static void *work(void *unused)
{
    while (!is_exiting || makes("endless")) {
    }
    for (long until = now_ms() + BUSY_MS; now_ms() < until;) {
    }
    sprite_release((struct sprite *)~inverted_sprite);
    pause();
    return unused;
}

int main(int argc, char **argv)
{
    choose_mistake(argc, argv);
    struct sprite *sprite = sprite_new(8, 8);
    sprite_retain(sprite);
    inverted_sprite = ~(uintptr_t)sprite;
    pthread_t worker;
    REQUIRE(pthread_create(&worker, NULL, work, NULL) == 0);
    sprite_release(sprite);
    is_exiting = true;
    return 0;
}
