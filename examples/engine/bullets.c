/* A pool of bullets. No allocator sees them come and go, so the pool says so itself. */
#include "engine.h"

#include <stdlib.h>

enum { CAPACITY = 64, SPEED = 10, RANGE_FRAMES = 15 };

struct bullet {
    int position;
    int frames_left; /* zero while it is free */
};

static struct bullet *pool;

void bullets_start(void)
{
    pool = allocate(CAPACITY * sizeof *pool);
    track_create(pool, "Pool", "bullets", CAPACITY * sizeof *pool);
}

void bullets_stop(void)
{
    track_destroy(pool);
    free(pool);
}

void bullet_fire(int position)
{
    for (struct bullet *bullet = pool; bullet < pool + CAPACITY; bullet++) {
        if (bullet->frames_left == 0) {
            *bullet = (struct bullet){position, RANGE_FRAMES};
            track_pool_alloc(pool, bullet, sizeof *bullet);
            return;
        }
    }
}

void bullets_update(void)
{
    for (struct bullet *bullet = pool; bullet < pool + CAPACITY; bullet++) {
        if (bullet->frames_left == 0)
            continue;
        bullet->position += SPEED;
        bool is_spent = entities_hit(bullet->position) || bullet->frames_left == 1;
        if (is_spent)
            track_pool_free(pool, bullet);
        bullet->frames_left = is_spent ? 0 : bullet->frames_left - 1;
    }
}

void bullets_clear(void)
{
    track_pool_reset(pool);
    for (int i = 0; i < CAPACITY; i++)
        pool[i].frames_left = 0;
}
