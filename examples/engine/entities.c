/* Entities own the handles of their components, and are destroyed only at the end of a frame. */
#include "engine.h"

#include <stdlib.h>

enum { HIT_RADIUS = 6 };

static struct entity *entities;

struct entity *entity_new(int position, int health)
{
    struct entity *entity = allocate(sizeof *entity);
    *entity = (struct entity){.next = entities, .body = {position, health}};
    /* As an object it has a name in reports, where it holds what is bound to it. */
    track_create(entity, "Entity", NULL, sizeof *entity);
    return entities = entity;
}

/* By now every handle that was bound to the entity has been released. */
static void destroy(void *entity, void *user)
{
    (void)user;
    struct entity **link = &entities;
    while (*link != entity)
        link = &(*link)->next;
    *link = (*link)->next;
    track_destroy(entity);
    free(entity);
}

void entities_update(void)
{
    for (struct entity *entity = entities; entity; entity = entity->next) {
        entity->body.position -= brain_think(&entity->mind.brain, graph_of(entity->mind.graph));
        draw(track_get(entity->sprite.material));
        if (entity->sprite.glow.bits)
            draw(track_get(entity->sprite.glow));
    }
}

bool entities_hit(int position)
{
    for (struct entity *entity = entities; entity; entity = entity->next) {
        if (abs(entity->body.position - position) > HIT_RADIUS || track_is_deferred(entity))
            continue;
        if (--entity->body.health == 0) {
            track_defer_destroy(entity, destroy, NULL); /* others may still use it in this frame */
            bus_publish(ENEMY_DIED);
        }
        return true;
    }
    return false;
}

void entities_kill_all(void)
{
    for (struct entity *entity = entities; entity; entity = entity->next)
        track_defer_destroy(entity, destroy, NULL); /* asking twice is harmless */
}
