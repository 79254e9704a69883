/*
 * Annotating a reference count that a program already has.
 *
 * 127 entities bind one texture. The 119 that die in battle are destroyed without unbinding it, so
 * the texture is never freed. A heap checker would point at texture_load, which is innocent;
 * libtrack names the line that took the references.
 *
 *     cc -g refcount.c -ltrack -o refcount
 *     track run -o run.db -- ./refcount          (./refcount fixed runs the corrected program)
 *     track report run.db
 */
#include <track.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ENTITIES = 127, SURVIVORS = 8, TEXTURE_BYTES = 1024 * 1024 * 4 };

struct texture {
    int references;
};

struct entity {
    struct texture *texture;
};

static bool fixed;

static void *allocate(size_t bytes)
{
    void *memory = calloc(1, bytes);
    if (!memory)
        abort();
    return memory;
}

/* The holder says who keeps the reference: an object, or the address of a variable. */
static struct texture *texture_retain(struct texture *texture, const void *holder)
{
    texture->references++;
    track_ref(texture, holder); /* after the real increment */
    return texture;
}

static void texture_release(struct texture *texture, const void *holder)
{
    track_unref(texture, holder); /* before the real decrement */
    if (--texture->references == 0) {
        track_destroy(texture);
        free(texture);
    }
}

static struct texture *texture_load(const char *path, const void *holder)
{
    struct texture *texture = allocate(sizeof *texture);
    /* The size may be memory that no allocator sees, such as pixels on the GPU. */
    track_create(texture, "Texture", path, TEXTURE_BYTES);
    return texture_retain(texture, holder);
}

static struct entity *entity_spawn(struct texture *skin)
{
    struct entity *entity = allocate(sizeof *entity);
    track_create(entity, "Entity", NULL, sizeof *entity);
    entity->texture = texture_retain(skin, entity); /* the report names this line */
    return entity;
}

static void entity_unbind(struct entity *entity)
{
    texture_release(entity->texture, entity);
    entity->texture = NULL;
}

static void entity_destroy(struct entity *entity)
{
    track_destroy(entity);
    free(entity);
}

static void die_in_battle(struct entity *entity)
{
    if (fixed) /* the bug: this way out forgets the texture */
        entity_unbind(entity);
    entity_destroy(entity);
}

static void leave_level(struct entity *entity)
{
    entity_unbind(entity);
    entity_destroy(entity);
}

static void play_level(void)
{
    struct entity *entities[ENTITIES];
    struct texture *skin = NULL;
    skin = texture_load("textures/goblin.png", &skin);
    for (int i = 0; i < ENTITIES; i++)
        entities[i] = entity_spawn(skin);
    for (int i = SURVIVORS; i < ENTITIES; i++) {
        die_in_battle(entities[i]);
        track_frame();
    }
    for (int i = 0; i < SURVIVORS; i++)
        leave_level(entities[i]);

    printf("level over: %d entities still hold the texture\n", skin->references - 1);
    texture_release(skin, &skin);
}

int main(int argc, char **argv)
{
    fixed = argc > 1 && strcmp(argv[1], "fixed") == 0;
    play_level();
    return 0;
}
