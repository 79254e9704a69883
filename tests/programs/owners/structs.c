/* Keeps memory in the ways of plain C, where only pointers tell the types. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    float x, y, z;
} Vertex;

struct mesh {
    char *name;
    Vertex *vertices;
    struct mesh *next, *previous;
};

struct entry {
    struct entry *next;
    void *value;
};

struct sound {
    short *samples;
    int rate;
};

struct packet {
    size_t length;
    char text[];
};

struct object {
    int kind;
    struct object *next;
};

struct sprite {
    struct object base;
    unsigned char *pixels;
    double angle;
};

struct value {
    int kind;
    union {
        struct mesh *mesh;
        struct sound *sound;
        double number;
    } as;
};

struct link {
    struct link *next;
};

struct timer {
    char *label;
    uint64_t due[8];
    struct link link;
};

struct header {
    struct header *next;
    long tag;
};

/* It has pointers just where three headers would. */
struct closure {
    struct header header;
    struct {
        void *value;
        long tag;
    } captured[2];
};

struct voice {
    struct voice *prev, *next;
};

struct ring {
    int count;
    struct voice head;
};

struct game {
    struct mesh *meshes;
    struct ring *ring;
    struct header *collected;
    struct entry *table[16];
    struct packet *packet;
    struct object *objects;
    struct value value;
    struct link *timers;
    uintptr_t hidden;
    char *cursor, *buffer;
} game;

void *volatile sink;

__attribute__((noinline)) static void *allocate(size_t bytes)
{
    return sink = calloc(1, bytes);
}

__attribute__((noinline)) static struct sound *new_sound(void)
{
    struct sound *sound = allocate(sizeof *sound);
    sound->samples = allocate(4000);
    return sound;
}

__attribute__((noinline)) static struct sprite *new_sprite(void)
{
    struct sprite *sprite = allocate(sizeof *sprite);
    sprite->pixels = allocate(3000);
    return sprite;
}

__attribute__((noinline)) static void add_one_of_each(int number)
{
    struct mesh *mesh = allocate(sizeof *mesh);
    *mesh = (struct mesh){strdup("a mesh"), allocate(100 * sizeof(Vertex)), game.meshes, NULL};
    if (game.meshes)
        game.meshes->previous = mesh;
    game.meshes = mesh;

    struct entry *entry = allocate(sizeof *entry);
    *entry = (struct entry){game.table[number % 16], new_sound()};
    game.table[number % 16] = entry;

    struct object *object = &new_sprite()->base;
    object->next = game.objects;
    game.objects = object;

    struct timer *timer = allocate(sizeof *timer);
    timer->link.next = game.timers;
    game.timers = &timer->link;

    struct voice *voice = allocate(sizeof *voice), *head = &game.ring->head;
    *voice = (struct voice){head->prev, head};
    head->prev->next = voice;
    head->prev = voice;
}

int main(int argc, char **argv)
{
    (void)argv;
    game.ring = allocate(sizeof *game.ring);
    game.ring->head = (struct voice){&game.ring->head, &game.ring->head};
    for (int i = 0; i < 100 * argc; i++)
        add_one_of_each(i);
    game.packet = allocate(sizeof *game.packet + 333);
    game.value.as.sound = new_sound();
    struct closure *closure = allocate(sizeof *closure);
    closure->captured[0].value = allocate(5);
    closure->captured[1].value = allocate(6);
    game.collected = &closure->header;
    game.hidden = (uintptr_t)allocate(77);
    game.buffer = strdup("a secret that no record may hold");
    game.cursor = game.buffer + 9;
    sink = NULL;
    return 0;
}
