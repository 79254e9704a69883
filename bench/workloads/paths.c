/*
 * `paths STACKS` allocates twice from each of so many stacks, and frees each block at once but for
 * the last stack's, which it loses. Prints its peak memory in KiB.
 */
#include "peak_memory.h"

enum { DIGITS = 20, LOST_BYTES = 4000 };

static void descend(long path, int digits, size_t bytes);

/* The bits of `path` choose the functions on the stack. */
#define TURN(name, number)                                                          \
    __attribute__((noinline)) static void name(long path, int digits, size_t bytes) \
    {                                                                               \
        descend(path, digits, bytes);                                               \
        __asm__ volatile("" : : "i"(number));                                       \
    }
TURN(left, 0)
TURN(right, 1)

static void descend(long path, int digits, size_t bytes)
{
    if (digits) {
        (path & 1 ? right : left)(path >> 1, digits - 1, bytes);
        return;
    }
    static void *volatile block;
    block = malloc(bytes);
    if (bytes != LOST_BYTES)
        free(block);
    block = NULL;
}

int main(int argc, char **argv)
{
    long stacks = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (stacks < 1 || stacks > 1L << DIGITS)
        return 2;
    for (long turn = 0; turn < 2 * stacks; turn++)
        descend(turn % stacks, DIGITS, turn % stacks == stacks - 1 ? LOST_BYTES : 1);
    print_peak_memory();
    return 0;
}
