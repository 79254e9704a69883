/*
 * causes stacks N: loses one block from each of N stacks.
 * causes types N:  leaks one object of each of N types, and uses another of that type rightly.
 */
#include <track.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DIGITS = 10 };

static void descend(long path, int digits);

/* The digits of `path`, in base 4, choose the functions on the stack. */
#define TURN(name, number)                                            \
    __attribute__((noinline)) static void name(long path, int digits) \
    {                                                                 \
        descend(path, digits);                                        \
        __asm__ volatile("" : : "i"(number));                         \
    }
TURN(north, 0)
TURN(east, 1)
TURN(south, 2)
TURN(west, 3)

static void descend(long path, int digits)
{
    static void (*const turns[])(long, int) = {north, east, south, west};
    static void *volatile block;
    if (digits) {
        turns[path % 4](path / 4, digits - 1);
        return;
    }
    block = malloc(32);
    block = NULL;
}

static void leak_a_type(long number)
{
    char type[32];
    snprintf(type, sizeof type, "Type%ld", number);
    const void *leaked = track_id(type, 0), *used = track_id(type, 1);
    track_create(leaked, type, NULL, 16);
    track_ref(leaked, NULL);
    track_create(used, type, NULL, 16);
    track_ref(used, NULL);
    track_unref(used, NULL);
    track_destroy(used);
}

int main(int argc, char **argv)
{
    long count = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    for (long i = 0; i < count; i++) {
        if (strcmp(argv[1], "stacks") == 0)
            descend(i, DIGITS);
        else
            leak_a_type(i);
    }
    return count < 1;
}
