/* Counts that macros change, behind another field. The argument chooses the mistake. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RETAIN(object) ((object)->references++, (object))
#define RELEASE(object)                  \
    do {                                 \
        if (--(object)->references == 0) \
            free(object);                \
    } while (0)

struct sprite {
    int draws;
    char name[20];
    int references;
};

static struct sprite *scene[8];
static struct sprite *volatile current, *volatile cursors[3];

__attribute__((noinline)) static struct sprite *load(int number)
{
    struct sprite *sprite = calloc(1, sizeof *sprite);
    snprintf(sprite->name, sizeof sprite->name, "sprite %d", number);
    sprite->references = 1;
    return sprite;
}

__attribute__((noinline)) static int is_hidden(struct sprite *sprite, int number)
{
    current = sprite;
    sprite->draws++;
    return number % 7 == 3;
}

__attribute__((noinline)) static void draw(struct sprite *sprite, int number, int leaks)
{
    struct sprite *drawn = RETAIN(sprite); /* GUILTY */
    if (is_hidden(drawn, number) && leaks)
        return;
    RELEASE(drawn);
}

__attribute__((noinline)) static void show(struct sprite *sprite, int slot)
{
    scene[slot] = RETAIN(sprite);
}

__attribute__((noinline)) static void hide(int slot)
{
    RELEASE(scene[slot]);
    scene[slot] = NULL;
}

static int wants_leak(const char *how)
{
    char line[16] = "";
    if (strcmp(how, "input") == 0)
        return fgets(line, sizeof line, stdin) && strcmp(line, "leak\n") == 0;
    if (strcmp(how, "once") == 0)
        return unlink("first-run") == 0;
    return strcmp(how, "leak") == 0;
}

int main(int argc, char **argv)
{
    int leaks = argc > 1 && wants_leak(argv[1]);
    for (int i = 0; i < 3; i++) { /* these stay until the end, which is no leak */
        cursors[i] = load(i);
        show(cursors[i], 5 + i);
    }
    for (int number = 0; number < 100; number++) {
        struct sprite *sprite = load(number);
        for (int slot = 0; slot <= number % 3; slot++)
            show(sprite, slot);
        draw(sprite, number, leaks);
        for (int slot = 0; slot <= number % 3; slot++)
            hide(slot);
        RELEASE(sprite);
    }
    current = NULL;
    puts("ran");
    return 0;
}
