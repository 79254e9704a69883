/* Puts enemies together. A handle that is bound to an entity needs no release of its own. */
#include "engine.h"

static struct entity *spawn(int position, int health)
{
    track_tag_push("enemies");
    struct entity *enemy = entity_new(position, health);
    enemy->sprite.material = track_acquire(assets[MATERIAL], "materials/goblin.material");
    track_bind(enemy->sprite.material, enemy);
    enemy->mind.graph = track_acquire(assets[GRAPH], "ai/goblin.graph");
    track_bind(enemy->mind.graph, enemy);
    track_tag_pop();
    return enemy;
}

void spawn_goblin(int position)
{
    spawn(position, 2);
}

void spawn_elite(int position)
{
    struct entity *elite = spawn(position, 5);
    const char *glow = "materials/glow.material";
    elite->sprite.glow = track_acquire(assets[MATERIAL], glow); /* BUG: forgotten-material */
    if (!has_bug(FORGOTTEN_MATERIAL))
        track_bind(elite->sprite.glow, elite);
}
