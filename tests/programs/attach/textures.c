/* Holds references and handles from its start, and takes and releases more as its input says. */
#include <track.h>

#include <stdio.h>
#include <stdlib.h>

enum { OLD = 20 };

struct texture {
    int references;
};

struct entity {
    struct texture *texture;
    track_handle sound;
};

static struct entity *entities[1000];
static size_t count;
static track_table *sounds;

__attribute__((noipa)) void texture_retain(struct texture *texture)
{
    texture->references++;
}

__attribute__((noipa)) void texture_release(struct texture *texture)
{
    texture->references--;
}

__attribute__((noinline)) static void spawn(struct texture *texture)
{
    struct entity *entity = entities[count++] = calloc(1, sizeof *entity);
    track_create(entity, "Entity", NULL, sizeof *entity);
    texture_retain(entity->texture = texture);
    track_ref(texture, entity); /* taken */
    track_ref(texture, NULL);
    entity->sound = track_adopt(sounds, count % 2 ? "step.ogg" : "jump.ogg", NULL, 100);
}

__attribute__((noinline)) static void despawn(bool releases)
{
    struct entity *entity = entities[--count];
    if (releases) {
        track_unref(entity->texture, entity);
        texture_release(entity->texture);
    }
    track_unref(entity->texture, NULL);
    track_release(entity->sound);
    track_destroy(entity);
    free(entity);
}

static struct texture *load(const char *path)
{
    struct texture *texture = calloc(1, sizeof *texture);
    track_create(texture, "Texture", path, 4096);
    return texture;
}

struct texture *texture;

int main(void)
{
    sounds =
        track_table_new(&(track_table_desc){.size = sizeof(track_table_desc), .type = "Sound"});
    texture = load("old.png");
    for (int i = 0; i < OLD; i++)
        spawn(texture);
    for (char line[8]; fgets(line, sizeof line, stdin);) {
        if (line[0] == 'n')
            texture = load("new.png");
        else if (line[0] == 's')
            spawn(texture);
        else if (line[0] == 'd' || line[0] == 'l')
            despawn(line[0] == 'd');
        printf("%d\n", track_enabled());
        fflush(stdout);
    }
    return 0;
}
